import { setTimeout as delay } from 'node:timers/promises';
import type { InstanceView } from '@kimo/contracts';
import { playerToken } from '@kimo/stack';
import type { BenchEnvironment } from './environment';
import { type HttpResponse, keepAliveAgent, sendRequest } from './http';

const ADDRESS_POLL_MS = 100;

interface Player {
  readonly authorization: string;
}

export interface StartedInstance extends Player {
  readonly view: InstanceView;
}

/** Calls the gateway as players. Every start is by a new team, so no sign-in is cached and no ledger exists. */
export class TeamsClient {
  /** The live instances that these teams have started, oldest first. */
  readonly started: StartedInstance[] = [];
  private teamCount = 0;

  constructor(private readonly env: BenchEnvironment) {}

  async newPlayer(): Promise<Player> {
    const token = await playerToken(this.env.stack.secrets.jwtSecret, { team: `team-${this.teamCount++}` });
    return { authorization: `Bearer ${token}` };
  }

  /** Sends a start on a new connection, and returns the gateway's response even if it is an error. */
  async requestStart(
    { authorization }: Player,
    template: string,
    query = '?wait=120s',
  ): Promise<HttpResponse & { view?: InstanceView }> {
    const url = `${this.env.stack.gatewayUrl()}/api/v1/instances${query}`;
    const options = { method: 'POST', headers: { authorization }, agent: false };
    const reply = await sendRequest(url, options, JSON.stringify({ template }));
    if (reply.status !== 201) return reply;
    const view = JSON.parse(reply.body) as InstanceView;
    this.started.push({ authorization, view });
    return { ...reply, view };
  }

  async start(player: Player, template: string): Promise<InstanceView> {
    const { status, body, view } = await this.requestStart(player, template);
    if (view?.phase !== 'Running') throw new Error(`${template} did not start: ${status} ${body}`);
    return view;
  }

  /** Returns as soon as the instance has its addresses, which is before it runs. */
  async startUntilAddressed(player: Player, template: string): Promise<InstanceView> {
    const reply = await this.requestStart(player, template, '');
    let { view } = reply;
    if (!view) throw new Error(`${template} did not start: ${reply.status} ${reply.body}`);
    while (view.endpoints.length === 0) {
      await delay(ADDRESS_POLL_MS);
      view = JSON.parse(await this.read({ ...player, view })) as InstanceView;
    }
    return view;
  }

  async read({ authorization, view }: StartedInstance): Promise<string> {
    const { status, body } = await sendRequest(this.urlOf(view), { headers: { authorization }, agent: keepAliveAgent });
    if (status !== 200) throw new Error(`A read of ${view.name} gave ${status} ${body}`);
    return body;
  }

  async stopAllButOldest(keepCount: number): Promise<void> {
    const stops = this.started.splice(keepCount).map(async ({ authorization, view }) => {
      const { status, body } = await sendRequest(this.urlOf(view), { method: 'DELETE', headers: { authorization } });
      if (status !== 204) throw new Error(`${view.name} did not stop: ${status} ${body}`);
    });
    await Promise.all(stops);
  }

  private urlOf({ name }: InstanceView): string {
    return `${this.env.stack.gatewayUrl()}/api/v1/instances/${name}`;
  }
}
