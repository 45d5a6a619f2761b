import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensurePrograms, packageRoot, run } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import { applyManifests, crdManifests, readManifests, type Replica, type Service } from '@kimo/stack';
import { eventually, START_TIMEOUT_MS, until, useKimo } from '@kimo/testing';

const kimo = useKimo();
const TEAM = 'team-that-must-not-be-a-label';
const REQUEST_ID = 'from-the-scoreboard-1';

const linesOf = (replica: Replica): { msg: string; requestId?: string; type?: string }[] =>
  replica
    .log()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

beforeAll(async () => {
  await kimo.template('web');
  const headers = { 'x-request-id': REQUEST_ID };
  const { body } = await kimo
    .as({ team: TEAM })
    .post<InstanceView>('/instances?wait=120s', { template: 'web' }, headers);
  await until(() => kimo.webhook.kindsOf(body.name).includes('running'));
  await kimo.as({ team: TEAM }).get('/instances/none');
  await kimo.secret('flag', 'flag{base}');
  await kimo.template('checked', {
    flagSecretRef: { name: 'flag' },
    container: { flag: { env: 'FLAG' } },
    check: { image: 'missing' },
  });
  await until(async () => (await kimo.templates.get('checked'))?.status?.check);
});

describe('logs', () => {
  it("carry one request id from the gateway to the adapter's delivery", async () => {
    const marked = (service: Service): object[] =>
      linesOf(kimo.stack.replica(service)).filter((line) => line.requestId === REQUEST_ID);
    expect(marked('gateway')).not.toEqual([]);
    await eventually(() =>
      expect(marked('backend-adapter')).toContainEqual(expect.objectContaining({ type: 'io.kimo.instance.running' })),
    );
  });

  it('are JSON, and hold no error after an ordinary start', () => {
    for (const replica of kimo.stack.replicas()) {
      expect(linesOf(replica)).toContainEqual(expect.objectContaining({ service: replica.service, msg: 'started' }));
      expect(replica.warningsAndErrors().filter((line) => /NATS refused|forbidden|"level":"error"/.test(line))).toEqual(
        [],
      );
    }
  });
});

describe('metrics', () => {
  const folder = 'k8s/components/prometheus';
  const rules = readManifests(`${folder}/alerts.yaml`)[0]?.spec as { groups: { rules: { expr: string }[] }[] };
  const dashboard = JSON.parse(readFileSync(join(packageRoot(), folder, 'dashboard.json'), 'utf8')) as {
    panels: { targets: { expr: string }[] }[];
  };
  const queries = [
    ...rules.groups.flatMap((group) => group.rules),
    ...dashboard.panels.flatMap((panel) => panel.targets),
  ].map(({ expr }) => expr);
  const scrape = async (): Promise<string> =>
    (await Promise.all(kimo.stack.replicas().map((it) => it.metrics()))).join('\n');

  it('include every series and label that an alert or a panel names', async () => {
    const samples = (await scrape()).split('\n');
    // Prometheus adds `job` and `namespace` itself.
    const isOwn = (label: string): boolean => !/^(job|namespace)\b/.test(label);
    const named = queries.flatMap((query) => {
      const grouped = [...query.matchAll(/by \((.*?)\)/g)].flatMap(([, labels = '']) =>
        labels.split(', ').map((label) => `${label}=`),
      );
      return [...query.matchAll(/\b((?:kimo|process|nodejs)_\w+)(?:\{(.*?)\})?/g)].map(([, name, matchers = '']) => ({
        name,
        labels: [...grouped, ...(matchers.match(/\w+=(?:"\w+")?/g) ?? [])].filter(isOwn),
      }));
    });
    expect(named.length).toBeGreaterThan(20);
    const exists = ({ name, labels }: (typeof named)[number]): boolean =>
      samples.some((line) => line.split(/[{ ]/)[0] === name && labels.every((label) => line.includes(label)));
    expect(named.filter((series) => !exists(series))).toEqual([]);
  });

  it('are each explained in the manual', async () => {
    const page = readFileSync(join(packageRoot(), 'docs/organisers/monitoring.md'), 'utf8');
    const served = new Set((await scrape()).match(/(?<=^# TYPE )kimo_\w+/gm));
    expect(new Set(page.match(/\bkimo_\w+/g))).toEqual(served);
  });

  it('name no team', async () => {
    expect(await scrape()).not.toContain(TEAM);
  });

  it(
    'are queried in valid PromQL, and the alerts fire when they should',
    async () => {
      const options = { cwd: kimo.stack.dir, env: { PATH: await ensurePrograms(['promtool']) } };
      const recorded = queries.map((expr, index) => ({
        record: `query${index}`,
        expr: expr.replaceAll('$__rate_interval', '1m'),
      }));
      writeFileSync(join(options.cwd, 'queries.yaml'), JSON.stringify({ groups: [{ name: 'all', rules: recorded }] }));
      writeFileSync(join(options.cwd, 'rules.yaml'), JSON.stringify(rules));
      copyFileSync(join(__dirname, 'alert-cases.yaml'), join(options.cwd, 'cases.yaml'));
      expect(await run(['promtool', 'check', 'rules', 'queries.yaml'], options)).toContain(
        `${queries.length} rules found`,
      );
      expect(await run(['promtool', 'test', 'rules', 'cases.yaml'], options)).toContain('SUCCESS');
    },
    START_TIMEOUT_MS,
  );
});

it('kubectl describe explains an instance that is stuck', async () => {
  await kimo.template('stuck', { runtimeClassName: 'no-such-sandbox' });
  const { body } = await kimo.as({ team: 'blue' }).post<InstanceView>('/instances', { template: 'stuck' });
  await eventually(
    async () =>
      expect(await kimo.kubectl(['describe', 'challengeinstance', body.name])).toMatch(
        /Events:[^]*Warning.*no-such-sandbox/,
      ),
    { intervalMs: 500 },
  );
});

it.each<[Service, string, string]>([
  ['gateway', 'KIMO_NATS_URL', ''],
  ['gateway', 'KIMO_MAX_INSTANCES_PER_TEAM', 'many'],
  ['backend-adapter', 'KIMO_JWT_SECRET', ''],
  ['template-controller', 'KIMO_ALLOWED_EXCEPTIONS', 'root,everything'],
  ['instance-controller', 'KIMO_EXPOSURE', 'ingress'],
  ['lifecycle-controller', 'KIMO_REQUIRE_SET', 'yes'],
  ['set-controller', 'KUBECONFIG', '/nowhere'],
  ['fence-controller', 'KIMO_CLUSTER_CIDRS', '10.0.0.0/33'],
])('%s stops with one line that names %s when it is "%s"', async (service, name, value) => {
  const replica = await kimo.stack.newReplica(service, { [name]: value });
  replica.launch();
  await until(() => !replica.isRunning);
  await replica.kill();
  expect(replica.exitCode).toBe(1);
  expect(linesOf(replica)).toEqual([expect.objectContaining({ level: 'error', msg: expect.stringContaining(name) })]);
});

describe('a service that lacks something in the cluster', () => {
  /** Restarts the replica, and returns its new warnings once it has tried the watch several times. */
  async function warningsWhileWaiting(replica: Replica): Promise<string[]> {
    await replica.stop();
    const earlier = replica.warningsAndErrors().length;
    replica.launch();
    await until(
      async () => Number(/restarts_total\{resource="challengesets"\} (\d+)/.exec(await replica.metrics())?.[1]) >= 3,
    );
    expect((await fetch(`${replica.opsUrl}/readyz`)).status).toBe(503);
    return replica.warningsAndErrors().slice(earlier);
  }

  it('says once which CRD, and goes on when it is installed', async () => {
    const replica = kimo.stack.replica('set-controller');
    await kimo.kubectl(['delete', 'crd', 'challengesets.kimo.kimo.io']);
    expect(await warningsWhileWaiting(replica)).toEqual([expect.stringMatching(/ChallengeSet.*install its CRD/)]);
    await applyManifests(kimo.stack.client, crdManifests());
    await replica.ready();
  });

  it('says once for each kind which permission, and goes on when it is granted', async () => {
    const replica = kimo.stack.replica('set-controller');
    await kimo.kubectl(['delete', 'rolebinding', 'set-controller']);
    expect(
      (await warningsWhileWaiting(replica)).toSorted(
        (a, b) => Number(a.includes('templates')) - Number(b.includes('templates')),
      ),
    ).toEqual([
      expect.stringContaining('waiting for permission to watch challengesets'),
      expect.stringContaining('waiting for permission to watch challengetemplates'),
    ]);
    await applyManifests(kimo.stack.client, readManifests('k8s/base/set-controller/rbac.yaml'));
    await replica.ready();
  });
});
