import { clientAddressOf, PRIVATE_RANGES } from './client-address';

it.each([
  ['a direct client, whatever it claims', '203.0.113.9', '198.51.100.1', '203.0.113.9'],
  ['the client behind a proxy', '10.0.0.5', '203.0.113.9', '203.0.113.9'],
  [
    'the client behind two proxies, whatever it claims',
    '10.0.0.5',
    '198.51.100.1, 203.0.113.9,10.1.1.1',
    '203.0.113.9',
  ],
  ['a client on a private network', '10.0.0.5', '192.168.1.7', '192.168.1.7'],
  ['the proxy, if it sends no header', '10.0.0.5', undefined, '10.0.0.5'],
  ['the proxy, if it sends no address', '10.0.0.5', '203.0.113.9, unknown', '10.0.0.5'],
  ['the IPv4 client of a dual-stack socket', '::ffff:10.0.0.5', '::ffff:203.0.113.9', '203.0.113.9'],
  ["an IPv6 client's /64", '2001:db8:1:2:a:b:c:d', undefined, '2001:db8:1:2::'],
  ['nobody, once the socket has closed', undefined, '203.0.113.9', undefined],
])('gives %s', (_, peer, forwardedFor, client) => {
  expect(clientAddressOf(peer, forwardedFor, PRIVATE_RANGES)).toBe(client);
});

it('believes only the proxies that it is given', () => {
  expect(clientAddressOf('198.51.100.1', '203.0.113.9', ['198.51.100.0/24'])).toBe('203.0.113.9');
  expect(clientAddressOf('10.0.0.5', '203.0.113.9', ['198.51.100.0/24'])).toBe('10.0.0.5');
});
