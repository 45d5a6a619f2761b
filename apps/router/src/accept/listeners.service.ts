import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { errorMessage } from '@kimo/primitives';
import { Clock, Logger, SettingError } from '@kimo/service';
import { currentConnections } from '../metrics';
import { Connections } from '../relay/connections.service';
import { HIGH_WATER_MARK } from '../relay/one-way-pipe';
import { RouteTable } from '../route-table';
import { type ListenerName, RouterConfig } from '../router.config';
import { HostOrTicketReader } from './host-or-ticket-reader.service';
import { UnroutedClients } from './unrouted-clients';

// One timer checks every deadline, which is cheaper than a timer for each connection.
const SWEEP_INTERVAL_MS = 1_000;
// The kernel lowers this to net.core.somaxconn.
const BACKLOG = 4096;

/** Opens the three ports, enforces the deadlines of their connections, and drains them at shutdown. */
@Injectable()
export class Listeners implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly servers: Server[] = [];
  private sweeper?: NodeJS.Timeout;

  constructor(
    private readonly config: RouterConfig,
    private readonly table: RouteTable,
    private readonly names: HostOrTicketReader,
    private readonly unrouted: UnroutedClients,
    private readonly connections: Connections,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    // With an empty table, every player would be told that the instance does not exist.
    await Promise.all([this.table.instances.synced, this.table.pods.synced]);
    for (const listener of ['http', 'https', 'tcp'] as const) await this.listen(listener);
    this.sweeper = setInterval(() => this.sweep(), SWEEP_INTERVAL_MS);
  }

  async onModuleDestroy(): Promise<void> {
    const closed = Promise.all(this.servers.map((server) => new Promise((resolve) => server.close(resolve))));
    this.logger.info('draining', { connections: this.unrouted.size + this.connections.size });
    await Promise.race([closed, delay(this.config.drainTimeoutMs, undefined, { ref: false })]);
    this.connections.dropAll('drain_timeout');
    this.unrouted.dropAll('drain_timeout');
    await closed;
    clearInterval(this.sweeper);
  }

  private async listen(listener: ListenerName): Promise<void> {
    const options = { allowHalfOpen: true, noDelay: true, highWaterMark: HIGH_WATER_MARK };
    const server = createServer(options, (socket) => this.names.accept(socket, listener));
    server.listen({ host: this.config.listenHost, port: this.config.listenPorts[listener], backlog: BACKLOG });
    await once(server, 'listening').catch((error: unknown) => {
      const setting = `KIMO_ROUTER_${listener.toUpperCase()}_PORT`;
      throw new SettingError(setting, `and KIMO_LISTEN_HOST must name a free address: ${errorMessage(error)}`);
    });
    this.servers.push(server.on('error', (error) => this.logger.warnThrottled('cannot accept a connection', error)));
  }

  private sweep(): void {
    const now = this.clock.now();
    this.unrouted.dropOverdue(now);
    const held = this.connections.sweep(now);
    currentConnections.set({ state: 'unrouted' }, this.unrouted.size);
    currentConnections.set({ state: 'held' }, held);
    currentConnections.set({ state: 'open' }, this.connections.size - held);
  }
}
