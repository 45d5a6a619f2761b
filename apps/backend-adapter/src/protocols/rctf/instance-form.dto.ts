import { anyText, Field, integer, ownerId, resourceName, text, type ValueType } from '@kimo/schema';
import { asJsonObject } from '../../json-object';

const flag = text(16_384, { allowEmpty: false });
// Each entry's other fields belong to the flag's provider.
const flags: ValueType = {
  schema: { type: 'array', items: { type: 'object', additionalProperties: anyText.schema } },
  expected: `a list whose first item has a flag, ${flag.expected}`,
  accepts: (value) => Array.isArray(value) && (value.length === 0 || flag.accepts(asJsonObject(value[0])?.flag)),
};

/** The fields that KIMO reads from rCTF's create, get, renew and delete forms. The HTTP method selects the form. */
export class InstanceFormDto {
  @Field(ownerId, "The team's id in rCTF.", { required: true })
  teamId!: string;

  @Field(resourceName, 'The ChallengeTemplate.', { required: true })
  challengeIntegrationId!: string;

  @Field(integer(1, 365 * 24 * 3_600_000), 'How long the instance lives, from its start or from this renewal.')
  timeoutMilliseconds?: number;

  @Field(flags, "The first entry holds the instance's flag.")
  flags?: { flag: string; provider?: unknown }[];
}
