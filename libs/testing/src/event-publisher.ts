import { randomUUID } from 'node:crypto';
import { type InstanceEvent, instanceEvent } from '@kimo/backend';
import { BusClient, BusConfig, BusConnection } from '@kimo/bus';
import { EnvReader, Logger, ServiceConfig } from '@kimo/service';
import type { Service, Stack } from '@kimo/stack';
import { until } from './eventually';
import { anInstance } from './fixtures';

/** An event of a made-up instance, which does not exist in any cluster. */
export function anEvent(name: string, sequence = 1, { uid = 'uid', team = 'red', message = '' } = {}): InstanceEvent {
  const recorded = { sequence, kind: 'extended', phase: 'Running', message, time: new Date().toISOString() } as const;
  return instanceEvent(anInstance({ metadata: { name, uid }, spec: { team } }), recorded, { outdated: false });
}

export interface EventSeries {
  readonly count: number;
  /** The first event's sequence number, for an instance whose earlier events are no longer in the event log. */
  readonly from?: number;
  readonly team?: string;
  readonly message?: string;
}

/** Starts to connect to the stack's NATS, with the permissions of one service. */
export function connectToBus({ nats, secrets }: Stack, service: Service): BusConnection {
  const env = new EnvReader({
    KIMO_NATS_URL: nats.url,
    KIMO_NATS_PASSWORD: secrets.natsPasswords[service],
    KUBECONFIG: 'unused',
  });
  const bus = new BusConnection(new BusConfig(env), new ServiceConfig(service, env), new Logger(service, 'error'));
  bus.onApplicationBootstrap();
  return bus;
}

/** Appends to the event log as a controller does, for tests that need more events than real instances give in time. */
export class EventPublisher {
  private readonly bus: BusConnection;
  private readonly client: BusClient;

  constructor(stack: Stack) {
    this.bus = connectToBus(stack, 'instance-controller');
    this.client = new BusClient(this.bus, new Logger('instance-controller', 'error'));
  }

  /** `after` is the position of the instance's previous event, or 0. Returns this event's position. */
  async append(event: InstanceEvent, after: number): Promise<number> {
    if (!this.bus.isConnected) await until(() => this.bus.isConnected);
    const position = await this.client.append({ event, after });
    if (position === undefined) throw new Error(`The log refused the event ${event.id}.`);
    return position;
  }

  async publish(name: string, { count, from = 1, ...rest }: EventSeries): Promise<void> {
    const uid = randomUUID();
    let after = 0;
    for (let sequence = from; sequence < from + count; sequence++)
      after = await this.append(anEvent(name, sequence, { uid, ...rest }), after);
  }

  close(): Promise<void> {
    return this.bus.onApplicationShutdown();
  }
}
