import type { PlatformInstanceView } from '@kimo/bus';
import type { Endpoint, Phase } from '@kimo/crd';
import { toInstanceDetails } from './instance-details';

const NOW = Date.parse('2030-01-01T10:01:00Z');
const anInstance = (phase: Phase, more: Partial<PlatformInstanceView> = {}): PlatformInstanceView =>
  ({
    phase,
    startedAt: '2030-01-01T10:00:00Z',
    expiresAt: '2030-01-01T10:10:00Z',
    endpoints: [],
    ...more,
  }) as PlatformInstanceView;

describe("rCTF's view of an instance", () => {
  it.each([
    [undefined, 'stopped', null],
    [anInstance('Pending', { startedAt: null }), 'starting', null],
    [anInstance('Running'), 'running', 540_000],
    [anInstance('Expiring', { expiresAt: '2030-01-01T10:00:59Z' }), 'running', 0],
    [anInstance('Unhealthy'), 'errored', 540_000],
    [anInstance('Failed'), 'errored', null],
    [anInstance('Terminating'), 'stopped', null],
  ])('reads case %#', (instance, status, timeLeftMilliseconds) => {
    const endpoints = timeLeftMilliseconds === null ? null : [];
    expect(toInstanceDetails(instance, NOW)).toEqual({
      kind: 'instancerInstanceDetails',
      status,
      timeLeftMilliseconds,
      endpoints,
    });
  });

  it.each([
    ['http', 'http://h:1', { kind: 'http' }],
    ['http', 'https://h', { kind: 'https' }],
    ['tcp', 'tcp://h:1', { kind: 'tcp' }],
    ['tls', 'tls://h:1', { kind: 'tcp-ssl' }],
    ['udp', 'udp://h:1', { kind: 'raw', text: 'paste me' }],
  ])('always shows a %s endpoint at %s', (protocol, url, shown) => {
    const endpoints = [{ name: 'main', protocol, host: 'h', port: 1, url, connect: 'paste me' } as Endpoint];
    expect(toInstanceDetails(anInstance('Running', { endpoints }), NOW).endpoints).toEqual([
      { host: 'h', port: 1, title: 'main', bypassExpose: true, ...shown },
    ]);
  });

  it('shows the whole command for an endpoint with a ticket', () => {
    const endpoint: Endpoint = {
      name: 'main',
      protocol: 'tcp',
      host: 'h',
      port: 1,
      url: 'tcp://h:1',
      connect: 'paste me',
      ticket: 't',
    };
    expect(toInstanceDetails(anInstance('Running', { endpoints: [endpoint] }), NOW).endpoints).toMatchObject([
      { kind: 'raw', text: 'paste me' },
    ]);
  });
});
