import { createHash, randomBytes } from 'node:crypto';
import { childName } from './names';
import type { ChallengeInstance } from '@kimo/crd';

/** Each reset has its own Secret, because a kubelet may give a new pod its cached copy of the previous Secret. */
export function instanceSecretName(instance: ChallengeInstance): string {
  return childName(instance, `secret-${instance.spec.resetCount ?? 0}`);
}

/** The key of the flag in the Secret that each instance gets. */
export const INSTANCE_FLAG_KEY = 'flag';

/** Removes the line break that ends a Secret made from a file, which is not part of the flag. */
export function trimFlag(value: string | undefined): string | undefined {
  return value?.replace(/[\r\n]+$/, '') || undefined;
}

export function hasBraces(flag: string): boolean {
  return /\{.*\}$/s.test(flag);
}

/** Adds a random part inside the braces of the template's flag. */
export function perInstanceFlag(base: string, random: string = randomBytes(12).toString('hex')): string {
  return `${base.slice(0, -1)}${base.endsWith('{}') ? '' : '_'}${random}}`;
}

const MIN_CHECK_FLAG_RANDOM_CHARACTERS = 16;

/**
 * A flag for a check's instance. It is as long as a player's flag where that is safe, because an exploit may depend on
 * the length, and it keeps nothing from inside the braces, so that the solver's output cannot reveal the real flag.
 */
export function checkFlag(playersFlag: string): string {
  const random = (length: number): string => randomBytes(length).toString('hex').slice(0, length);
  if (!hasBraces(playersFlag)) return `${playersFlag}_${random(MIN_CHECK_FLAG_RANDOM_CHARACTERS)}`;
  const prefix = playersFlag.slice(0, playersFlag.indexOf('{'));
  return `${prefix}{${random(Math.max(MIN_CHECK_FLAG_RANDOM_CHARACTERS, playersFlag.length - prefix.length - 2))}}`;
}

export function flagDigest(flag: string): string {
  return createHash('sha256').update(flag).digest('hex');
}

/** Hides each flag, and any other text with the same `prefix{...}` form. */
export function maskFlags(text: string, flags: readonly string[]): string {
  return flags.reduce((masked, flag) => {
    const plain = masked.replaceAll(flag, '[flag]');
    const [, prefix] = /^([\w-]+)\{.*\}$/s.exec(flag) ?? [];
    // A log line or a tail can cut a flag short, so the closing brace is optional.
    return prefix ? plain.replace(new RegExp(`${prefix}\\{[^}\\n]*\\}?`, 'g'), '[flag]') : plain;
  }, text);
}
