import type { TemplateSpec } from '@kimo/crd';
import type { Note } from './source-field';

export interface TemplateManifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly labels?: object; readonly annotations?: object };
  readonly spec: TemplateSpec;
}

/** Stands for the solver where a container's name is expected. No container can have a dot in its name. */
export const SOLVER_BUILD = 'spec.check';

/** An image that has to be built before the template can run. */
export interface ImageBuild {
  /** The container that runs the image, or SOLVER_BUILD. */
  readonly container: string;
  /** The image's name in the template, with a tag. */
  readonly image: string;
  /** Absolute paths. */
  readonly context: string;
  readonly dockerfile: string;
  readonly args?: Readonly<Record<string, string>>;
  readonly target?: string;
}

/** How to build a container's image. The image's name is the container's `image`. */
export type BuildInputs = Omit<ImageBuild, 'container' | 'image'>;

/** What an import makes of one challenge, whatever its format. */
export interface ImportedChallenge {
  /** The absolute path of the challenge's folder. */
  readonly folder: string;
  readonly template: TemplateManifest;
  readonly builds: readonly ImageBuild[];
  /** The Secrets that the template names, by name and then by key. They hold the flag, so they are never printed. */
  readonly secrets: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** Whether the descriptor hides the challenge from players. */
  readonly hidden: boolean;
  /** What KIMO_ALLOWED_EXCEPTIONS must list. */
  readonly exceptions: readonly string[];
  /** Exposed TCP ports whose protocol the files do not state. */
  readonly guessedPorts: readonly { readonly container: string; readonly containerPort: number }[];
  /** Whether the cluster's rules accept the template, given those exceptions. */
  readonly valid: boolean;
  /** The most important notes come first. */
  readonly notes: readonly Note[];
}
