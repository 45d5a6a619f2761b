import { connect, type NatsConnection } from 'nats';
import { type Nats, startNats } from '@kimo/cluster';
import { NATS_USERS, natsUsersConfig, newSecrets, type Service } from '@kimo/stack';
import { scratchDir, START_TIMEOUT_MS } from '@kimo/testing';

const secrets = newSecrets();
let nats: Nats;

beforeAll(async () => {
  nats = await startNats({ dir: scratchDir(), config: natsUsersConfig(secrets) });
}, START_TIMEOUT_MS);

afterAll(() => nats?.stop());

/** Returns the users of k8s/base/nats whom the server allows to perform the action. */
async function whoMay(act: (connection: NatsConnection) => unknown): Promise<Service[]> {
  const allowed: Service[] = [];
  for (const user of NATS_USERS) {
    const connection = await connect({ servers: nats.url, user, pass: secrets.natsPasswords[user] });
    const statuses = connection.status()[Symbol.asyncIterator]();
    act(connection);
    // Nobody may publish here, and the server answers in order: this refusal comes first unless there was another.
    connection.publish('marker');
    if ((await statuses.next()).value?.permissionContext?.subject === 'marker') allowed.push(user);
    await connection.close();
  }
  return allowed;
}

it.each([
  ['kimo.events.team.uid', ['instance-controller', 'lifecycle-controller']],
  ['kimo.gateway.start', ['backend-adapter']],
  ['kimo.adapter.authenticate', ['gateway']],
  ['$KV.kimo-cursors.uid', ['backend-adapter']],
  ['$JS.API.STREAM.DELETE.KIMO_EVENTS', ['backend-adapter']],
  // The adapter can have JetStream deliver to any subject, so this right gives it nothing more.
  ['_INBOX.gateway.unasked', ['backend-adapter']],
  ['_INBOX.backend-adapter.unasked', []],
])('%s can be sent by %j alone', async (subject, users) => {
  expect(await whoMay((connection) => connection.publish(subject))).toEqual(users);
});

it.each([
  ['kimo.adapter.authenticate', ['backend-adapter']],
  ['_INBOX.gateway.>', ['gateway']],
])('%s can be heard by %j alone', async (subject, users) => {
  expect(await whoMay((connection) => connection.subscribe(subject, { callback: () => undefined }))).toEqual(users);
});

it('refuses a client with no password', async () => {
  await expect(connect({ servers: nats.url })).rejects.toThrow(/Authorization/i);
});
