import type { Random } from './random';

/** A route, with a body that it would accept. `:` in the path stands for a name. */
export interface Route {
  readonly method: string;
  readonly path: string;
  readonly authorization?: string;
  readonly body?: Readonly<Record<string, unknown>>;
  /** A field of the body for which empty text is no mistake. */
  readonly mayBeEmpty?: string;
  /** The query parameter that it reads. */
  readonly query?: string;
}

interface Parts {
  method?: string;
  path?: string;
  headers?: readonly string[];
  body?: string | Buffer;
  /** Stands in for the true Content-Length. */
  framing?: string;
}

const WRONG_VALUES: readonly unknown[] = [null, -1, 1e308, true, [], [[]], {}, { length: 1 }, '', 'x'.repeat(20_000)];
const WRONG_TEXTS = ['%', '%00', '%ff%fe', '%E0%A4%A', '..%2f..', '%0d%0aX:1', '%F0%9F%92%A5', '*', '%3E', '__proto__'];

const noise = (random: Random, length: number): Buffer =>
  Buffer.from(Array.from({ length }, () => 128 + random.below(128)));

function wire(route: Route, parts: Parts): Buffer {
  const { method = route.method, path = route.path.replaceAll(':', 'none'), headers = [] } = parts;
  const body = Buffer.from(parts.body ?? (route.body ? JSON.stringify(route.body) : ''));
  const head = [
    `${method} ${path} HTTP/1.1`,
    'host: kimo',
    'content-type: application/json',
    ...(route.authorization ? [`authorization: ${route.authorization}`] : []),
    parts.framing ?? `content-length: ${body.length}`,
    ...headers,
  ];
  return Buffer.concat([Buffer.from(`${head.join('\r\n')}\r\n\r\n`, 'latin1'), body]);
}

type Spoil = (route: Route, random: Random) => Buffer;

const BODY_FAULTS: readonly Spoil[] = [
  (route, random) => wire(route, { body: JSON.stringify(route.body).slice(0, -1 - random.below(5)) }),
  (route, random) => wire(route, { body: noise(random, 1 + random.below(64)) }),
  (route, random) => wire(route, { body: JSON.stringify(random.pick([null, 7, 'text', [], [route.body]])) }),
  (route, random) => {
    const field = random.pick(Object.keys(route.body ?? {}));
    const wrong = WRONG_VALUES.filter((value) => value !== '' || field !== route.mayBeEmpty);
    return wire(route, { body: JSON.stringify({ ...route.body, [field]: random.pick(wrong) }) });
  },
  (route, random) => {
    const field = random.pick(Object.keys(route.body ?? {}));
    const body = JSON.stringify({ ...route.body, [field]: 'HERE' });
    return wire(route, { body: body.replace('"HERE"', '['.repeat(30_000) + ']'.repeat(30_000)) });
  },
  (route) => wire(route, { body: '{"__proto__":{"admin":true},"constructor":{"prototype":1},"toString":1}' }),
  (route) =>
    wire(route, { body: JSON.stringify(Object.fromEntries(Array.from({ length: 4_000 }, (_, at) => [at, 0]))) }),
  (route, random) =>
    wire(route, { body: JSON.stringify({ ...route.body, pad: 'x'.repeat(65_536 << random.below(5)) }) }),
  (route) => wire(route, { framing: 'content-length: 99999999999' }),
  (route) =>
    wire(route, { framing: 'transfer-encoding: chunked', body: `20000\r\n${'x'.repeat(0x20000)}\r\n0\r\n\r\n` }),
];

const OTHER_FAULTS: readonly Spoil[] = [
  (route, random) => wire(route, { path: `${route.path.replace(/\/:.*|$/, '')}/${random.pick(WRONG_TEXTS)}/x/y/z` }),
  (route, random) => wire(route, { path: `${route.path}/${'x'.repeat(2_000 << random.below(5))}` }),
  (route, random) => wire(route, { method: random.pick(['TRACE', 'PURGE', 'get', 'NOPE']) }),
  (route, random) => wire(route, { headers: [random.pick([`x-pad: ${'x'.repeat(40_000)}`, 'no colon', 'x: \0'])] }),
  (route, random) => wire(route, { framing: random.pick(['content-length: -1', 'content-length: x']) }),
  (_, random) => Buffer.concat([noise(random, 40), Buffer.from('\r\n\r\n')]),
];

const badName: Spoil = (route, random) => wire(route, { path: route.path.replaceAll(':', random.pick(WRONG_TEXTS)) });

const badQuery: Spoil = (route, random) => {
  const { query } = route;
  const text = random.pick([`${query}=`, `${query}=a&${query}=b`, `${query}[x]=1`, `${query}=${'9'.repeat(5_000)}`]);
  return wire(route, { path: `${route.path.replaceAll(':', 'none')}?${text}` });
};

/** Each is new, so that a cache of refusals that had no bound would show. */
const badToken: Spoil = (route, random) => {
  const text = noise(random, 16).toString(random.pick(['base64url', 'latin1'] as const));
  const authorization = random.pick([text, `Basic ${text}`, `Bearer e30.e30.${text}`, `Bearer ${text.repeat(300)}`]);
  return wire({ ...route, authorization }, {});
};

/** The bytes of a request that is wrong in one way. */
export function badRequest(route: Route, random: Random): Buffer {
  const fitting = [
    ...(route.body ? BODY_FAULTS : []),
    ...(route.path.includes(':') ? [badName, badName] : []),
    ...(route.query ? [badQuery, badQuery] : []),
    ...(route.authorization ? [badToken, badToken] : []),
  ];
  return random.pick(random.chance(80) ? fitting : OTHER_FAULTS)(route, random);
}
