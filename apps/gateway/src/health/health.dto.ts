import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import { type AdminHealthView, HEALTH_ISSUE_SEVERITY, type HealthView } from '@kimo/contracts';
import {
  arrayOf,
  BOOLEAN,
  INTEGER,
  nullable,
  objectProperty,
  objectSchema,
  STRING,
  TIME,
} from '../openapi/property-schemas';

const STATUS = { enum: ['ok', 'degraded'] };
const CHECKS = objectProperty({ cluster: BOOLEAN, bus: BOOLEAN, backend: BOOLEAN });
const ISSUE = {
  code: { ...STRING, enum: Object.keys(HEALTH_ISSUE_SEVERITY) },
  severity: { ...STRING, enum: ['critical', 'warning', 'info'] },
  since: TIME,
  cause: STRING,
};
const STREAM = objectSchema({ name: STRING, bytes: INTEGER, maxBytes: nullable(INTEGER) });

@ApiSchema({ name: 'Health' })
export class HealthDto implements HealthView {
  @ApiProperty(STATUS) status!: HealthView['status'];
  @ApiProperty(CHECKS) checks!: HealthView['checks'];
  @ApiPropertyOptional(arrayOf(objectSchema(ISSUE))) issues?: HealthView['issues'];
}

@ApiSchema({ name: 'AdminHealth' })
export class AdminHealthDto implements AdminHealthView {
  @ApiProperty(STATUS) status!: AdminHealthView['status'];
  @ApiProperty(CHECKS) checks!: AdminHealthView['checks'];
  @ApiProperty(arrayOf(objectSchema({ ...ISSUE, detail: STRING }))) issues!: AdminHealthView['issues'];

  @ApiProperty({
    ...objectProperty({ usedBytes: INTEGER, capacityBytes: INTEGER, streams: arrayOf(STREAM) }),
    nullable: true,
  })
  storage!: AdminHealthView['storage'];

  @ApiProperty({ ...objectProperty({ inLog: INTEGER, inOutboxes: INTEGER }), nullable: true })
  backlog!: AdminHealthView['backlog'];
}
