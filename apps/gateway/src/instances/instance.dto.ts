import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import type { InstanceView } from '@kimo/contracts';
import { Endpoint, type Phase, PHASES } from '@kimo/crd';
import { arrayOf, INTEGER, nullable, openApiSchemaOf, STRING, TIME } from '../openapi/property-schemas';

@ApiSchema({ name: 'Instance' })
export class InstanceDto implements InstanceView {
  @ApiProperty() name!: string;
  @ApiProperty() template!: string;
  @ApiProperty(nullable(STRING)) team!: string | null;
  @ApiProperty(nullable(STRING)) player!: string | null;
  @ApiProperty(nullable(STRING)) teamName!: string | null;
  @ApiProperty(nullable(STRING)) playerName!: string | null;
  @ApiProperty({ enum: PHASES }) phase!: Phase;
  @ApiProperty(nullable(STRING)) reason!: string | null;
  @ApiProperty(nullable(STRING)) message!: string | null;
  @ApiProperty(nullable(INTEGER)) queuePosition!: number | null;
  @ApiProperty() outdated!: boolean;
  @ApiProperty() preview!: boolean;
  @ApiProperty() asleep!: boolean;
  @ApiProperty(TIME) createdAt!: string;
  @ApiProperty(nullable(TIME)) startedAt!: string | null;
  @ApiProperty(nullable(TIME)) expiresAt!: string | null;
  @ApiPropertyOptional(nullable(TIME)) extendableFrom?: string | null;
  @ApiProperty(arrayOf(openApiSchemaOf(Endpoint))) endpoints!: Endpoint[];
}
