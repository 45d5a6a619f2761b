import type { AdminHealthView, HealthIssue, HealthIssueCode, HealthView, PublicHealthIssue } from '@kimo/contracts';
import { formatCount } from '../command-line/output';
import { createGatewayClient, type GatewayOptions } from '../gateway/gateway-options';
import { type CheckResult, checkResult, resultFromProblems } from './check-result';

const STORAGE_CODES: readonly HealthIssueCode[] = [
  'storage_unavailable',
  'storage_full',
  'storage_low',
  'stream_missing',
  'stream_at_limit',
];
const DELIVERY_CODES: readonly HealthIssueCode[] = ['outbox_stuck', 'delivery_failing', 'delivery_slow'];

type Report = Omit<HealthView, 'issues'> &
  Partial<Pick<AdminHealthView, 'storage' | 'backlog'>> & {
    readonly issues?: readonly (PublicHealthIssue & Partial<HealthIssue>)[];
  };

const formatMib = (bytes: number): string => `${Math.round(bytes / 1024 ** 2)} MiB`;

function resultOf(
  name: string,
  { issues = [] }: Report,
  codes: readonly HealthIssueCode[],
  passMessage: string,
): CheckResult {
  const found = issues.filter(({ code }) => codes.includes(code));
  const lines = found.flatMap(({ cause, since, detail }) => [`${cause}, since ${since}`, ...(detail ? [detail] : [])]);
  return resultFromProblems(
    name,
    found.some(({ severity }) => severity === 'critical') ? 'fail' : 'warn',
    lines,
    passMessage,
  );
}

/** Without an admin token, or with one that cannot be checked just now, the public route gives the causes and times. */
async function readReport({ url, adminToken }: GatewayOptions): Promise<Report> {
  const admin = adminToken ? await createGatewayClient(url, adminToken).send('GET', '/admin/health') : undefined;
  return admin?.status === 200 ? (admin.body as Report) : createGatewayClient(url).request<Report>('GET', '/health');
}

/** Checks that events are stored, that the platform takes them, and that CTFd accepts KIMO's token. */
export async function checkAdapterIssues(options: GatewayOptions): Promise<CheckResult[]> {
  const report = await readReport(options);
  const { storage, backlog, issues = [] } = report;
  const has = (code: HealthIssueCode): boolean => issues.some((issue) => issue.code === code);
  if (has('adapter_unreachable') || has('bus_disconnected'))
    return ['storage', 'delivery'].map((name) => checkResult(name, 'skip', 'only the backend adapter can tell'));
  const room = storage
    ? `JetStream holds ${formatMib(storage.usedBytes)} of ${formatMib(storage.capacityBytes)}`
    : 'JetStream has room';
  const waiting = backlog ? `, with ${formatCount(backlog.inLog + backlog.inOutboxes, 'event')} on the way` : '';
  return [
    resultOf('storage', report, STORAGE_CODES, room),
    has('storage_unavailable') && !backlog
      ? checkResult('delivery', 'skip', 'only JetStream can tell')
      : resultOf('delivery', report, DELIVERY_CODES, `no delivery is failing${waiting}`),
    ...(has('ctfd_token_failing') ? [resultOf('ctfd-token', report, ['ctfd_token_failing'], '')] : []),
  ];
}
