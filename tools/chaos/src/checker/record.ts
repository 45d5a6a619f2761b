// The checker imports nothing from outside this folder, so that it cannot share a mistake with what it judges.

export interface Rules {
  readonly quota: number;
  readonly templates: Readonly<Record<string, { cap?: number; pool?: number; perPlayer?: boolean }>>;
}

export interface InstanceFacts {
  readonly kind: 'instance';
  readonly name: string;
  readonly template: string;
  readonly team?: string;
  readonly player?: string;
  readonly phase?: string;
  readonly deleting: boolean;
  /** How many events its status has recorded. */
  readonly sequence: number;
  readonly extensions: number;
  readonly resets: number;
}

export type Facts =
  | InstanceFacts
  | {
      readonly kind: 'pod' | 'deployment';
      readonly name: string;
      readonly instance?: string;
      readonly template: string;
    }
  | { readonly kind: 'policy'; readonly name: string; readonly deniesAll: boolean };

/** `version` is etcd's revision, which puts the changes of every kind in one order. */
export type Change = Facts & { readonly uid: string; readonly version: number; readonly gone: boolean };

/** One request of a player. Status 0: no answer came. */
export interface Exchange {
  readonly action: 'start' | 'get' | 'extend' | 'reset' | 'stop';
  readonly team: string;
  readonly player: string;
  readonly status: number;
  /** The instance that was asked about, or that a start gave. */
  readonly name?: string;
  readonly expiresAt?: string | null;
  readonly answeredAt: number;
}

/** One request to the platform. They are kept in the order of their arrival. */
export interface Arrival {
  readonly instance: string;
  readonly sequence: number;
  readonly kind: string;
  readonly time: string;
  readonly team: string | null;
  readonly accepted: boolean;
}

/** Something that is in the cluster at the end. A `slot` is a place under a cap. */
export interface Remnant {
  readonly kind: string;
  readonly name: string;
  readonly instance?: string;
  /** Set on a spare that is ready to be claimed. */
  readonly spareOf?: string;
}

export interface RunRecord {
  readonly rules: Rules;
  readonly changes: readonly Change[];
  readonly exchanges: readonly Exchange[];
  readonly arrivals: readonly Arrival[];
  readonly remnants: readonly Remnant[];
  /** Instances that a player gave up waiting for. */
  readonly neverServed: readonly string[];
}

export const BREACHES = [
  'lost event',
  'event out of order',
  'wrong event',
  'orphan',
  'stuck',
  'quota breach',
  'duplicate instance',
  'cap breach',
  'two owners',
  'unfenced pod',
  'wrong reply',
] as const;

export interface Finding {
  readonly breach: (typeof BREACHES)[number];
  readonly detail: string;
}
