import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import type { Principal } from '@kimo/backend';
import { INTEGER } from '../openapi/property-schemas';

@ApiSchema({ name: 'Me' })
export class MeDto implements Principal {
  @ApiProperty() player!: string;
  @ApiPropertyOptional() playerName?: string;
  @ApiProperty() team!: string;
  @ApiPropertyOptional() teamName?: string;
  @ApiProperty() admin!: boolean;
  @ApiProperty(INTEGER) maxInstances!: number;

  @ApiProperty({
    ...INTEGER,
    description: "Instances in the team's quota that the caller cannot see, such as teammates' own.",
  })
  hiddenInstances!: number;
}
