import { hasRoom } from './connection-quota';

it.each([
  ['owner', 99, 99, true],
  ['owner', 100, 100, false],
  ['shared', 799, 799, true],
  ['shared', 800, 800, false],
  ['owner', 16, 800, false],
  ['owner', 15, 999, true],
  ['owner', 0, 1_000, false],
] as const)('an instance of kind %s with %i of %i connections has room: %s', (access, ofInstance, total, expected) => {
  const config = { maxConnections: 1_000, maxConnectionsPerInstance: 100 };
  expect(hasRoom({ access }, { ofInstance, total }, config)).toBe(expected);
});
