import type { ChildProcess } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRunning, packageRoot, spawnKilledOnExit, stopProcess, waitFor } from '@kimo/cluster';
import type { Service, Settings } from './services';

// A service gives itself 20 s to stop.
const GRACE_MS = 25_000;

export type RouterPorts = Readonly<Record<'http' | 'https' | 'tcp', number>>;

export interface ReplicaOptions {
  readonly service: Service;
  /** Such as `gateway-0`. */
  readonly name: string;
  readonly opsPort: number;
  readonly port?: number;
  /** The address that the replica listens on. Default: loopback. */
  readonly host?: string;
  /** A command that runs the replica in another network namespace, and keeps its pid. */
  readonly commandPrefix?: readonly string[];
  readonly routerPorts?: RouterPorts;
  readonly logFile: string;
  readonly settings: Settings;
}

export function bundleOf(service: Service): string {
  const bundle = join(packageRoot(), 'dist', service, 'main.mjs');
  if (!existsSync(bundle)) throw new Error(`${bundle} is missing: run \`npm run build\`.`);
  return bundle;
}

/** One process of a service. It keeps its ports and its log across restarts. */
export class Replica {
  readonly service: Service;
  readonly name: string;
  readonly host: string;
  readonly opsUrl: string;
  /** Called when the process ends without having been told to. */
  onCrash: () => void = () => undefined;
  /** A bundle to run from the next launch on, in place of the service's own. */
  bundle?: string;
  private settings: Settings;
  private child?: ChildProcess;
  private expectedToRun = false;

  constructor(private readonly options: ReplicaOptions) {
    this.service = options.service;
    this.name = options.name;
    this.host = options.host ?? '127.0.0.1';
    this.opsUrl = `http://${this.host}:${options.opsPort}`;
    this.settings = options.settings;
  }

  get url(): string {
    if (!this.options.port) throw new Error(`${this.service} serves no API.`);
    return `http://${this.host}:${this.options.port}`;
  }

  /** The ports at `host` on which this replica of the router serves players. */
  get routerPorts(): RouterPorts {
    if (!this.options.routerPorts) throw new Error(`${this.name} is not a router.`);
    return this.options.routerPorts;
  }

  get pid(): number | undefined {
    return this.isRunning ? this.child?.pid : undefined;
  }

  get isRunning(): boolean {
    return this.child !== undefined && isRunning(this.child);
  }

  /** Whether the replica was started, and has not been stopped or killed since. */
  get shouldRun(): boolean {
    return this.expectedToRun;
  }

  get exitCode(): number | undefined {
    return this.child?.exitCode ?? undefined;
  }

  log(): string {
    return existsSync(this.options.logFile) ? readFileSync(this.options.logFile, 'utf8') : '';
  }

  /** The log's warnings and errors, and any output that is not a JSON log line, such as a stack trace. */
  warningsAndErrors(): string[] {
    return this.log()
      .split('\n')
      .filter((line) => line && !/^\{"level":"(debug|info)"/.test(line));
  }

  async metrics(): Promise<string> {
    return (await fetch(`${this.opsUrl}/metrics`)).text();
  }

  /** Starts the process without waiting for readiness. `changes` to the settings also apply to later launches. */
  launch(changes: Settings = {}): void {
    if (this.isRunning) throw new Error(`${this.name} is running already.`);
    this.settings = { ...this.settings, ...changes };
    const { name, port, opsPort, logFile, commandPrefix = [] } = this.options;
    const own = { KIMO_REPLICA_ID: name, KIMO_OPS_PORT: String(opsPort), KIMO_PORT: port?.toString() };
    const [program = '', ...args] = [...commandPrefix, process.execPath, this.bundle ?? bundleOf(this.service)];
    this.child = spawnKilledOnExit(program, args, {
      env: { ...this.settings, ...own },
      logFile,
    });
    this.child.once('exit', () => this.expectedToRun && this.onCrash());
    this.expectedToRun = true;
  }

  async start(changes: Settings = {}): Promise<void> {
    this.launch(changes);
    await this.ready();
  }

  async restart(changes: Settings = {}): Promise<void> {
    await this.stop();
    await this.start(changes);
  }

  async ready(): Promise<void> {
    const ended = new AbortController();
    const probe = async (): Promise<boolean> => {
      if (!this.isRunning) ended.abort(new Error('It has ended.'));
      const response = await fetch(`${this.opsUrl}/readyz`, { signal: AbortSignal.timeout(5_000) });
      const text = await response.text();
      if (!response.ok) throw new Error(text.trim());
      return true;
    };
    await waitFor('/readyz', probe, { signal: ended.signal }).catch((cause: Error) => {
      throw new Error(
        [`${this.name} is not ready. ${cause.message}`, ...this.warningsAndErrors().slice(-10)].join('\n'),
      );
    });
  }

  /** Sends a signal that does not end the process, such as SIGSTOP or SIGCONT. */
  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  /** Stops the process as Kubernetes would, with SIGTERM and a grace period. */
  stop(): Promise<void> {
    this.signal('SIGCONT');
    return this.end(GRACE_MS);
  }

  /** Ends the process with SIGKILL, as a crash would. */
  kill(): Promise<void> {
    return this.end(0);
  }

  private async end(graceMs: number): Promise<void> {
    this.expectedToRun = false;
    if (this.child) await stopProcess(this.child, graceMs);
  }
}
