import {
  anyText,
  boolean,
  duration,
  Field,
  integer,
  listOf,
  objectListOf,
  objectOf,
  oneOf,
  text,
  time,
} from '@kimo/schema';
import { EnvVar, MountedFile, Resources } from './container';

export const CHECK_RESULTS = ['Passed', 'Failed', 'Error'] as const;
export type CheckResult = (typeof CHECK_RESULTS)[number];

export class CheckSpec {
  @Field(text(512), "The solver's image. The template is not ready without it.")
  image?: string;

  @Field(oneOf(['Always', 'IfNotPresent', 'Never']), 'When the image is pulled. Default: as in a Pod.')
  imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';

  @Field(listOf(text(32_768), 128), "Replaces the image's entry point.")
  command?: string[];

  @Field(listOf(text(32_768), 128), "Replaces the image's arguments.")
  args?: string[];

  @Field(objectListOf(EnvVar, 256), 'Environment variables, as in a Pod.')
  env?: EnvVar[];

  @Field(objectListOf(MountedFile, 64, 'path'), 'Files to mount.')
  files?: MountedFile[];

  @Field(objectOf(Resources), 'Requests and limits, as in a Pod.')
  resources?: Resources;

  @Field(duration, 'How long the solver may run. Default: 2m.')
  timeout?: string;

  @Field(duration, 'How often the check is repeated. Default: once for each revision.')
  every?: string;

  @Field(boolean, 'Gives players a revision only after it has passed the check.')
  gate?: boolean;
}

export class CheckTarget {
  @Field(anyText, 'The newest ControllerRevision. With gate, players get it only once it has passed.', {
    required: true,
  })
  revision!: string;

  @Field(anyText, 'A digest of the solver, and of the ConfigMap and Secret values that it names.', { required: true })
  solverDigest!: string;
}

export class CheckStatus {
  @Field(oneOf(CHECK_RESULTS), 'Error means that the solver could not be run, and says nothing about the challenge.', {
    required: true,
  })
  result!: CheckResult;

  @Field(anyText, 'The ControllerRevision that was checked.', { required: true })
  revision!: string;

  @Field(time, 'When the check finished.', { required: true })
  finishedAt!: string;

  @Field(anyText, 'The result, as a sentence for people.', { required: true })
  message!: string;

  @Field(anyText, 'The cause of the result, as one stable word for programs.')
  reason?: string;

  @Field(anyText, 'The solverDigest of the solver that ran.')
  solverDigest?: string;

  @Field(integer(0), 'How many requests for a check had been made when this check started.')
  requestCount?: number;

  @Field(anyText, 'The last ControllerRevision that passed, in this check or an earlier one.')
  passedRevision?: string;

  @Field(anyText, "The end of the solver's output, with flags masked.")
  output?: string;

  @Field(anyText, "The end of the challenge's logs, with flags masked, if the check did not pass.")
  challengeLog?: string;
}
