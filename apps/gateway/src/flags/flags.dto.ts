import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import type { FlagRecipient, FlagReport, FlagVerdict, SharedFlag } from '@kimo/contracts';
import { arrayOf, INTEGER, nullable, objectSchema, STRING, TIME } from '../openapi/property-schemas';

@ApiSchema({ name: 'FlagVerdict' })
export class FlagVerdictDto {
  @ApiProperty({ enum: ['correct', 'incorrect', 'shared'] }) result!: FlagVerdict['result'];

  @ApiPropertyOptional({
    allOf: [objectSchema({ instance: STRING, team: STRING, player: nullable(STRING) })],
    description: 'With `shared`: whose flag it is.',
  })
  issuedTo?: SharedFlag['issuedTo'];

  @ApiPropertyOptional({ ...nullable(TIME), description: 'With `shared`: when its owner was given it.' })
  issuedAt?: string | null;

  @ApiPropertyOptional({ type: 'boolean', description: 'Present, and false, only when a requested stop failed.' })
  stopped?: false;
}

@ApiSchema({ name: 'FlagRecipient' })
export class FlagRecipientDto implements FlagRecipient {
  @ApiProperty() template!: string;
  @ApiProperty({ ...nullable(STRING), description: 'Null when the flag counts for every team.' }) team!: string | null;
  @ApiProperty(nullable(STRING)) teamName!: string | null;
  @ApiProperty(nullable(STRING)) player!: string | null;
  @ApiProperty(nullable(STRING)) playerName!: string | null;
  @ApiProperty(nullable(STRING)) instance!: string | null;
  @ApiProperty(nullable(TIME)) issuedAt!: string | null;
}

@ApiSchema({ name: 'FlagReport' })
export class FlagReportDto implements FlagReport {
  @ApiProperty({ type: [FlagRecipientDto], description: 'Oldest first, and at most 1,000.' })
  issuedTo!: FlagRecipientDto[];

  @ApiProperty({ ...INTEGER, description: 'How many recipients there are in all.' })
  total!: number;

  @ApiProperty({ ...arrayOf(STRING), description: 'The templates whose Secret now holds it as their static flag.' })
  staticFlagOf!: string[];

  @ApiProperty({ ...arrayOf(STRING), description: 'The live instances that now have it, and at most 1,000.' })
  liveInstances!: string[];

  @ApiProperty(nullable(TIME)) revokedAt!: string | null;
}
