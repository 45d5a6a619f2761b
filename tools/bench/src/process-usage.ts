import { readdirSync, readFileSync } from 'node:fs';

interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly program: string;
  readonly cpuSeconds: number;
}

// The kernel reports times in hundredths of a second, whatever its own tick.
const TICKS_PER_SECOND = 100;

export function parseProcStat(line: string): Process {
  const [, pid, program = '', rest = ''] = /^(\d+) \((.*)\) (.*)$/s.exec(line) ?? [];
  const fields = rest.split(' ').map(Number);
  // The process's own CPU time, plus that of the children that it has reaped, such as iptables and runc.
  const ticks = fields.slice(11, 15).reduce((total, part) => total + part, 0);
  return { pid: Number(pid), parent: fields[1] ?? 0, program, cpuSeconds: ticks / TICKS_PER_SECOND };
}

/** This process and all its descendants. */
export function readProcessTree(): Process[] {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        return [parseProcStat(readFileSync(`/proc/${pid}/stat`, 'utf8'))];
      } catch {
        // The process has exited since /proc was listed.
        return [];
      }
    });
  const tree = all.filter(({ pid }) => pid === process.pid);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

/** The most memory that the process has held at any time. */
export function readPeakMemoryMib(pid: number | undefined): number {
  return Number(/^VmHWM:\s+(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

export function readResidentMemoryMib(pid: number | undefined): number {
  return Number(/^VmRSS:\s+(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

export function readCpuSeconds(pid: number | undefined): number {
  return parseProcStat(readFileSync(`/proc/${pid}/stat`, 'utf8')).cpuSeconds;
}

export function countOpenFiles(pid: number | undefined): number {
  return readdirSync(`/proc/${pid}/fd`).length;
}

export function readOpenFileLimit(pid: number | undefined): number {
  return Number(/^Max open files\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/limits`, 'utf8'))?.[1] ?? Infinity);
}

/** Returns a function that gives the CPU seconds used since this moment, by program, with the busiest first. */
export function startCpuMeter(nameOf: (pid: number) => string | undefined): () => Record<string, number> {
  const before = new Map(readProcessTree().map(({ pid, cpuSeconds }) => [pid, cpuSeconds]));
  return () => {
    const spent = new Map<string, number>();
    for (const { pid, program, cpuSeconds } of readProcessTree()) {
      const name = nameOf(pid) ?? program;
      spent.set(name, (spent.get(name) ?? 0) + cpuSeconds - (before.get(pid) ?? 0));
    }
    const rounded = [...spent].map(([name, seconds]) => [name, Number(seconds.toFixed(2))] as const);
    return Object.fromEntries(rounded.filter(([, seconds]) => seconds > 0).sort(([, a], [, b]) => b - a));
  };
}
