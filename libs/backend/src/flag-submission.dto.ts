import type { FlagSubmission } from '@kimo/contracts';
import { boolean, Field, ownerId, resourceName, text } from '@kimo/schema';

const MAX_FLAG_LENGTH = 16_384;

/** The body of a flag check, on the adapter and on the gateway. */
export class FlagSubmissionDto implements FlagSubmission {
  @Field(resourceName, 'The ChallengeTemplate.', { required: true })
  template!: string;

  @Field(ownerId, 'The team that submitted the flag.', { required: true })
  team!: string;

  @Field(ownerId, 'The player who submitted it. Tells teammates apart in perPlayer mode.')
  player?: string;

  @Field(text(MAX_FLAG_LENGTH), 'What was submitted.', { required: true })
  flag!: string;

  @Field(boolean, "End the submitter's instance if the flag is correct.")
  stop?: boolean;
}

export class FlagDto {
  @Field(text(MAX_FLAG_LENGTH, { allowEmpty: false }), 'The whole flag, exactly as it was issued.', { required: true })
  flag!: string;
}
