import type { Workspace } from '@kimo/cluster';

export interface WrkResult {
  readonly requests: number;
  readonly perSecond: number;
  readonly p99Ms: number;
}

// wrk calls this at the end of a run. Its times are in microseconds.
const REPORT_SCRIPT = `done = function(summary, latency)
  local e = summary.errors
  io.write(string.format("\\nresult %d %d %d %d\\n", summary.requests, summary.duration, latency:percentile(99),
    e.connect + e.read + e.write + e.status))
end`;

/** Sends requests to the URL from 64 connections. Rejects if any fails, so that no error is counted as an answer. */
export async function runWrk(
  workspace: Workspace,
  url: string,
  headers: readonly string[],
  seconds: number,
): Promise<WrkResult> {
  const output = await workspace.run([
    ...['wrk', '--threads=1', '--connections=64', `--duration=${seconds}s`, '--timeout=10s'],
    `--script=${workspace.write('report.lua', REPORT_SCRIPT)}`,
    ...headers.map((header) => `--header=${header}`),
    url,
  ]);
  const [requests = 0, durationUs = 0, p99Us = 0, errors] = (/^result (.*)$/m.exec(output)?.[1] ?? '')
    .split(' ')
    .map(Number);
  if (errors !== 0 || requests === 0) throw new Error(`wrk met errors at ${url}:\n${output}`);
  return { requests, perSecond: (requests * 1e6) / durationUs, p99Ms: p99Us / 1_000 };
}
