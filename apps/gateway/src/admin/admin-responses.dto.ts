import { ApiProperty, ApiPropertyOptional, ApiSchema, getSchemaPath } from '@nestjs/swagger';
import type {
  ActivityReport,
  AdminTemplateView,
  BulkResetView,
  ContainerLog,
  HistoryPage,
  InstanceEvent,
  SharedFlag,
  TeamView,
  UndeliveredEvent,
} from '@kimo/contracts';
import { CheckDto } from '../checks/check.dto';
import { InstanceDto } from '../instances/instance.dto';
import { arrayOf, INTEGER, nullable, objectProperty, objectSchema, STRING, TIME } from '../openapi/property-schemas';
import { TemplateDto } from '../templates/template.dto';

const START_STATISTICS = { starts: INTEGER, failures: INTEGER, medianMs: nullable(INTEGER), p95Ms: nullable(INTEGER) };
const OWNER = { team: STRING, player: nullable(STRING) };

@ApiSchema({ name: 'AdminTemplate' })
export class AdminTemplateDto extends TemplateDto implements AdminTemplateView {
  @ApiProperty({ enum: ['open', 'warming', 'closed'] }) availability!: AdminTemplateView['availability'];
  @ApiProperty(nullable(STRING)) message!: string | null;
  @ApiProperty(nullable(STRING)) revision!: string | null;
  @ApiProperty(INTEGER) instanceCount!: number;
  @ApiProperty(INTEGER) pending!: number;
  @ApiProperty(INTEGER) queued!: number;
  @ApiProperty(nullable(INTEGER)) maxInstances!: number | null;
  @ApiProperty(INTEGER) poolSize!: number;
  @ApiProperty(INTEGER) readySpares!: number;
  @ApiProperty(nullable(STRING)) poolProblem?: string | null;
  @ApiProperty({ enum: ['static', 'perInstance'] }) flagMode!: AdminTemplateView['flagMode'];
  @ApiProperty(nullable({ type: CheckDto })) check?: AdminTemplateView['check'];
}

@ApiSchema({ name: 'Activity' })
export class ActivityDto implements ActivityReport {
  @ApiProperty(INTEGER) starts!: number;
  @ApiProperty(INTEGER) failures!: number;
  @ApiProperty(nullable(INTEGER)) medianMs!: number | null;
  @ApiProperty(nullable(INTEGER)) p95Ms!: number | null;
  @ApiProperty(INTEGER) stepMs!: number;
  @ApiProperty(arrayOf(objectSchema({ ...START_STATISTICS, time: TIME, live: INTEGER })))
  points!: ActivityReport['points'];
}

@ApiSchema({ name: 'BulkReset' })
export class BulkResetDto implements BulkResetView {
  @ApiProperty(INTEGER) reset!: number;
  @ApiProperty(arrayOf(objectSchema({ name: STRING, code: STRING, detail: STRING }))) failed!: BulkResetView['failed'];
}

@ApiSchema({ name: 'Log' })
export class ContainerLogDto implements ContainerLog {
  @ApiProperty() container!: string;
  @ApiPropertyOptional() pod?: string;
  @ApiProperty() text!: string;
}

@ApiSchema({ name: 'Event' })
export class InstanceEventDto implements Omit<InstanceEvent, 'datacontenttype'> {
  @ApiProperty(STRING) specversion!: InstanceEvent['specversion'];
  @ApiProperty() id!: string;
  @ApiProperty() source!: string;
  @ApiProperty(STRING) type!: InstanceEvent['type'];
  @ApiProperty() subject!: string;
  @ApiProperty(TIME) time!: string;
  @ApiProperty({ allOf: [{ $ref: getSchemaPath(InstanceDto) }, objectSchema({ sequence: INTEGER })] })
  data!: InstanceEvent['data'];
}

@ApiSchema({ name: 'HistoryPage' })
export class HistoryPageDto implements HistoryPage {
  @ApiProperty({ type: [InstanceEventDto] }) items!: InstanceEvent[];
  @ApiPropertyOptional({ description: 'The `before` of the next, older page. Absent on the last page.' }) next?: string;
}

@ApiSchema({ name: 'Team' })
export class TeamDto implements TeamView {
  @ApiProperty() team!: string;
  @ApiProperty(nullable(STRING)) teamName!: string | null;
}

@ApiSchema({ name: 'Undelivered' })
export class UndeliveredEventDto implements UndeliveredEvent {
  @ApiProperty() id!: string;
  @ApiProperty({ type: InstanceEventDto }) event!: InstanceEvent;
  @ApiProperty() error!: string;
  @ApiProperty(TIME) setAsideAt!: string;
}

@ApiSchema({ name: 'SharedFlag' })
export class SharedFlagDto implements SharedFlag {
  @ApiProperty() template!: string;
  @ApiProperty(TIME) time!: string;
  @ApiProperty(objectProperty(OWNER)) submittedBy!: SharedFlag['submittedBy'];
  @ApiProperty(objectProperty({ ...OWNER, instance: STRING })) issuedTo!: SharedFlag['issuedTo'];
  @ApiPropertyOptional(nullable(TIME)) issuedAt?: string | null;
}
