import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import type { ConnectionPage } from '@kimo/contracts';
import { Field, text } from '@kimo/schema';
import { arrayOf, INTEGER, nullable, objectProperty, objectSchema, STRING, TIME } from '../openapi/property-schemas';

export class ConnectionsQueryDto {
  @Field(text(128), 'The `next` of the page before.')
  after?: string;
}

const CONNECTION = objectSchema({
  port: STRING,
  client: STRING,
  openedAt: TIME,
  closedAt: nullable(TIME),
  bytesIn: INTEGER,
  bytesOut: INTEGER,
});

@ApiSchema({ name: 'Connections' })
export class ConnectionPageDto implements ConnectionPage {
  @ApiProperty(arrayOf(CONNECTION)) items!: ConnectionPage['items'];
  @ApiProperty(nullable(STRING)) next!: string | null;
  @ApiProperty(INTEGER) capturedBytes!: number;
  @ApiProperty(objectProperty({ connections: INTEGER, captureBytes: INTEGER })) dropped!: ConnectionPage['dropped'];
}
