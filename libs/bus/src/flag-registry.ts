import type { FlagOwner } from '@kimo/contracts';
import { digestOf } from '@kimo/domain';
import type { FlagOwnerRecord } from './flag-owner';
import type { KeyValueBucket } from './key-value-bucket';

interface Scope {
  readonly template: string;
  readonly team: string | null;
}

// These keys are stored in JetStream, so a change needs a migration.
const KEYS = {
  /** The three parts let NATS list the owners of a flag, for one template or for all. */
  ofFlag: (digest: string): string => digestOf(64, 'flag', digest),
  ofTemplate: (digest: string, template: string): string => `${KEYS.ofFlag(digest)}.${digestOf(16, template)}`,
  owner: (digest: string, { template, team }: Scope): string =>
    `${KEYS.ofTemplate(digest, template)}.${digestOf(40, team)}`,
  /** The latest owner of a flag that was made for one owner. With this key, a wrong guess costs no listing. */
  latestOwner: (digest: string, template: string): string => digestOf(64, digest, template),
  /** Only earlier releases wrote this key. */
  legacyOwner: (digest: string, { template, team }: Scope): string => digestOf(64, digest, template, team),
};

/** An earlier release recorded only per-instance flags, with neither names nor a time. */
function fromStored(stored: FlagOwner | FlagOwnerRecord): FlagOwnerRecord {
  if ('issuedAt' in stored) return stored;
  return { ...stored, teamName: null, playerName: null, issuedAt: null, uniqueTo: 'player' };
}

/** A team that gets a flag again keeps its first record, and loses no player for whom the flag counts. */
function merge(first: FlagOwnerRecord, next: FlagOwnerRecord): FlagOwnerRecord {
  const isOnePlayers = first.uniqueTo === 'player' && next.uniqueTo === 'player' && first.player === next.player;
  return { ...first, uniqueTo: first.uniqueTo && next.uniqueTo && (isOnePlayers ? 'player' : 'team') };
}

/** Records who was given each flag. The registry holds digests, never flags. */
export class FlagRegistry {
  constructor(private readonly bucket: KeyValueBucket<FlagOwner | FlagOwnerRecord>) {}

  /** Writing a record again restarts its retention. */
  async record(digest: string, owner: FlagOwnerRecord): Promise<void> {
    const hasOneOwner = owner.team !== null && owner.uniqueTo !== undefined;
    await Promise.all([
      this.mergeInto(KEYS.owner(digest, owner), owner),
      hasOneOwner && this.bucket.put(KEYS.latestOwner(digest, owner.template), owner),
    ]);
  }

  /** The records that can make a flag correct for this team, and then the flag's latest owner in any team. */
  findOwners(digest: string, { template, team }: Scope): Promise<FlagOwnerRecord[]> {
    return this.read([
      KEYS.owner(digest, { template, team }),
      KEYS.owner(digest, { template, team: null }),
      KEYS.legacyOwner(digest, { template, team }),
      KEYS.latestOwner(digest, template),
    ]);
  }

  async hasOwnerBesides(digest: string, owner: Scope): Promise<boolean> {
    const keys = await this.bucket.keysMatching(`${KEYS.ofTemplate(digest, owner.template)}.*`);
    return keys.some((key) => key !== KEYS.owner(digest, owner));
  }

  /** May repeat an owner. A record of an earlier release is found only if its template is among `templates`. */
  async listOwners(digest: string, templates: readonly string[]): Promise<FlagOwnerRecord[]> {
    const keys = await this.bucket.keysMatching(`${KEYS.ofFlag(digest)}.>`);
    return this.read([...keys, ...templates.map((template) => KEYS.latestOwner(digest, template))]);
  }

  private async mergeInto(key: string, owner: FlagOwnerRecord): Promise<void> {
    let [value, revision] = [owner, 0];
    while (!(await this.bucket.swap(key, value, revision))) {
      const stored = await this.bucket.get(key);
      // A deleted key cannot be swapped, because its revision is not known.
      if (!stored) return this.bucket.put(key, owner);
      [value, revision] = [merge(fromStored(stored.value), owner), stored.revision];
    }
  }

  private async read(keys: readonly string[]): Promise<FlagOwnerRecord[]> {
    const entries = await Promise.all(keys.map((key) => this.bucket.get(key)));
    return entries.flatMap((entry) => (entry ? [fromStored(entry.value)] : []));
  }
}
