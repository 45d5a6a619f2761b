import { randomBytes } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A path that nothing else uses. It is not created. */
export function scratchDir(): string {
  return join(tmpdir(), `kimo-test-${randomBytes(4).toString('hex')}`);
}
