import type { Security } from '@kimo/crd';

export type ShellVariables = Readonly<Record<string, string | undefined>>;

export interface SeenProtocol {
  readonly container: string;
  readonly containerPort: number;
  readonly protocol: 'http' | 'tcp';
}

export interface ImportOptions {
  readonly name?: string;
  /** Gives the containers the docker profile. */
  readonly likeDocker?: boolean;
  /** Leaves out the notes that `kimo dev` and `kimo deploy` act on themselves. */
  readonly omitDeploySteps?: boolean;
  /** Goes before the name of each image that is built. */
  readonly registry?: string;
  /** The archive (OCI or docker save, a tar file) of each container's built image. */
  readonly imageArchives?: Readonly<Record<string, string>>;
  /** The protocol that each guessed port was seen to speak. */
  readonly seenProtocols?: readonly SeenProtocol[];
  /** Security fields by container name, which apply as if the challenge's kimo.yaml had them. */
  readonly trialSecurity?: ReadonlyMap<string, Security>;
  /** Compose: the variables that `${NAME}` reads. Default: those of this process. */
  readonly shell?: ShellVariables;
  /** Compose: the service that becomes the main container. */
  readonly main?: string;
  /** Compose: the files to read instead of `.env`. */
  readonly envFile?: readonly string[];
  /** Compose: the profiles whose services are included. */
  readonly profile?: readonly string[];
}

/** Shared by `kimo dev`, `kimo test` and `kimo deploy`, so that an author tries the same template that is later deployed. */
export const DEV_AND_DEPLOY_OPTIONS: ImportOptions = { likeDocker: true, omitDeploySteps: true };
