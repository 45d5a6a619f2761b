import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import type { ChallengeSetView, TemplateView } from '@kimo/contracts';
import { INSTANCE_MODES, type InstanceMode } from '@kimo/crd';
import { INTEGER, nullable, STRING, TIME } from '../openapi/property-schemas';

@ApiSchema({ name: 'Template' })
export class TemplateDto implements TemplateView {
  @ApiProperty() name!: string;
  @ApiProperty() displayName!: string;
  @ApiProperty() description!: string;
  @ApiProperty(nullable(STRING)) category!: string | null;
  @ApiProperty(nullable(STRING)) difficulty!: string | null;
  @ApiProperty(nullable(INTEGER)) points!: number | null;
  @ApiProperty({ enum: INSTANCE_MODES }) instanceMode!: InstanceMode;
  @ApiProperty(nullable(STRING)) ttl!: string | null;
  @ApiProperty() ready!: boolean;
  @ApiProperty() paused!: boolean;
  @ApiProperty(nullable({ type: 'object', properties: { difficulty: INTEGER } })) pow!: { difficulty: number } | null;
}

@ApiSchema({ name: 'Set' })
export class ChallengeSetDto implements ChallengeSetView {
  @ApiProperty() name!: string;
  @ApiProperty() active!: boolean;
  @ApiProperty(nullable(TIME)) startAt!: string | null;
  @ApiProperty(nullable(TIME)) endAt!: string | null;
  @ApiProperty({ type: [String] }) challenges!: string[];
  @ApiPropertyOptional({ type: [String], description: 'For admins only.' }) missingChallenges?: string[];
}
