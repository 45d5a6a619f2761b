import { readdirSync, readFileSync } from 'node:fs';

interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly program: string;
  readonly cpuSeconds: number;
}

// The kernel reports times in hundredths of a second, whatever its own tick.
const TICKS_PER_SECOND = 100;

export function parseStat(line: string): Process {
  const [, pid, program = '', rest = ''] = /^(\d+) \((.*)\) (.*)$/s.exec(line) ?? [];
  const fields = rest.split(' ').map(Number);
  // Its own time, and that of the children it has reaped, such as iptables and runc.
  const ticks = fields.slice(11, 15).reduce((total, part) => total + part, 0);
  return { pid: Number(pid), parent: fields[1] ?? 0, program, cpuSeconds: ticks / TICKS_PER_SECOND };
}

/** This process and all that it has started. */
export function family(): Process[] {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        return [parseStat(readFileSync(`/proc/${pid}/stat`, 'utf8'))];
      } catch {
        // It has ended since the listing.
        return [];
      }
    });
  const members = all.filter(({ pid }) => pid === process.pid);
  for (const { pid } of members) members.push(...all.filter(({ parent }) => parent === pid));
  return members;
}

/** The most memory that the process has held at any time. */
export function peakMib(pid: number | undefined): number {
  return Number(/^VmHWM:\s+(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** Starts counting. The function that it gives tells the CPU seconds since then by program, the busiest first. */
export function cpuMeter(nameOf: (pid: number) => string | undefined): () => Record<string, number> {
  const before = new Map(family().map(({ pid, cpuSeconds }) => [pid, cpuSeconds]));
  return () => {
    const spent = new Map<string, number>();
    for (const { pid, program, cpuSeconds } of family()) {
      const name = nameOf(pid) ?? program;
      spent.set(name, (spent.get(name) ?? 0) + cpuSeconds - (before.get(pid) ?? 0));
    }
    const rounded = [...spent].map(([name, seconds]) => [name, Number(seconds.toFixed(2))] as const);
    return Object.fromEntries(rounded.filter(([, seconds]) => seconds > 0).sort(([, a], [, b]) => b - a));
  };
}
