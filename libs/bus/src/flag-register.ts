import { digest } from '@kimo/api';
import type { Bucket } from './bucket';
import type { FlagHolder } from './contracts';

interface Submitter {
  readonly template: string;
  readonly team: string;
}

/** A platform may give many teams the same flag, so each is kept under its team as well as on its own. */
function keysOf(flagDigest: string, { template, team }: Submitter): string[] {
  return [digest(64, flagDigest, template, team), digest(64, flagDigest, template)];
}

/** Whom each per-instance flag was issued to. It holds digests, never flags. */
export class FlagRegister {
  constructor(private readonly bucket: Bucket<FlagHolder>) {}

  async put(flagDigest: string, holder: FlagHolder): Promise<void> {
    await Promise.all(keysOf(flagDigest, holder).map((key) => this.bucket.put(key, holder)));
  }

  /** The holder within this team, if there is one, and the latest holder in any team. */
  async holders(flagDigest: string, submitter: Submitter): Promise<FlagHolder[]> {
    const entries = await Promise.all(keysOf(flagDigest, submitter).map((key) => this.bucket.get(key)));
    return entries.flatMap((entry) => entry?.value ?? []);
  }
}
