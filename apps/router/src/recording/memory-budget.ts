/** A limit that the buffers of all instances share, so that an outage of NATS cannot fill the router's memory. */
export class MemoryBudget {
  constructor(private available: number) {}

  /** Takes the whole amount or nothing. */
  take(amount: number): boolean {
    if (amount > this.available) return false;
    this.available -= amount;
    return true;
  }

  release(amount: number): void {
    this.available += amount;
  }
}
