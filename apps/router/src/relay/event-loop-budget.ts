// About a millisecond of copying.
const BYTES_PER_TURN = 2 * 1024 * 1024;
// A small chunk costs two system calls, which take as long as copying this many bytes.
const MIN_CHUNK_COST = 8 * 1024;
const RESUMED_PER_TURN = 32;

let turn = 0;
let isTurnEndScheduled = false;

function endTurn(): void {
  turn++;
  isTurnEndScheduled = false;
}

/**
 * Limits what one instance's connections copy in one turn of the event loop. Node.js reads up to 2 MiB from every ready
 * socket in a turn, so without this a thousand downloads would make every other instance wait for a second.
 */
export class EventLoopBudget {
  private turn = -1;
  private spent = 0;
  private readonly waiting: (() => void)[] = [];

  /** Returns whether anything is left for this turn. */
  spend(bytes: number): boolean {
    if (this.turn !== turn) {
      this.turn = turn;
      this.spent = 0;
      if (!isTurnEndScheduled) setImmediate(endTurn);
      isTurnEndScheduled = true;
    }
    this.spent += Math.max(bytes, MIN_CHUNK_COST);
    return this.spent < BYTES_PER_TURN;
  }

  /** Calls `resume` in a later turn, in order of arrival. */
  wait(resume: () => void): void {
    if (this.waiting.push(resume) === 1) setImmediate(() => this.resumeSome());
  }

  private resumeSome(): void {
    const due = this.waiting.splice(0, RESUMED_PER_TURN);
    if (this.waiting.length > 0) setImmediate(() => this.resumeSome());
    for (const resume of due) resume();
  }
}
