import type { Endpoint, InstanceMode, Phase } from '@kimo/crd';

/** An instance as players and platforms see it. */
export interface InstanceView {
  name: string;
  template: string;
  team: string | null;
  player: string | null;
  /** For people to read. Never used as identity. */
  teamName: string | null;
  playerName: string | null;
  phase: Phase;
  reason: string | null;
  message: string | null;
  queuePosition: number | null;
  outdated: boolean;
  /** An admin's trial run, which no team plays. */
  preview: boolean;
  /** The pods were removed after idleTimeout. The next connection brings them back. */
  asleep: boolean;
  createdAt: string;
  startedAt: string | null;
  expiresAt: string | null;
  /** From when an extension would add time, or null if none ever will. Events do not have this field. */
  extendableFrom?: string | null;
  endpoints: Endpoint[];
}

/** A template as players see it: no image, environment or Secret. */
export interface TemplateView {
  name: string;
  displayName: string;
  description: string;
  category: string | null;
  difficulty: string | null;
  points: number | null;
  instanceMode: InstanceMode;
  ttl: string | null;
  ready: boolean;
  paused: boolean;
  pow: { difficulty: number } | null;
}

export interface ChallengeSetView {
  name: string;
  active: boolean;
  startAt: string | null;
  endAt: string | null;
  challenges: string[];
  /** For admins: the templates that the set names and that do not exist. */
  missingChallenges?: string[];
}

/** How long before its expiry an instance becomes Expiring: enough for a scoreboard to warn the player. */
export const EXPIRY_WARNING_MS = 60_000;
