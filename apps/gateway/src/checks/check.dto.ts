import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import type { CheckDetailsView, CheckRequestView, CheckView, LastCheckView } from '@kimo/contracts';
import { CHECK_RESULTS, type CheckResult } from '@kimo/crd';
import { BOOLEAN, INTEGER, nullable, STRING, TIME } from '../openapi/property-schemas';

@ApiSchema({ name: 'LastCheck' })
class LastCheckDto implements LastCheckView {
  @ApiProperty({ ...STRING, enum: [...CHECK_RESULTS] }) result!: CheckResult;
  @ApiProperty(nullable(STRING)) reason!: string | null;
  @ApiProperty(STRING) message!: string;
  @ApiProperty(STRING) revision!: string;
  @ApiProperty(TIME) finishedAt!: string;
  @ApiProperty(BOOLEAN) outdated!: boolean;
  @ApiProperty(INTEGER) requestCount!: number;
}

@ApiSchema({ name: 'Check' })
export class CheckDto implements CheckView {
  @ApiProperty(BOOLEAN) gate!: boolean;
  @ApiProperty(BOOLEAN) running!: boolean;
  @ApiProperty(nullable(STRING)) problem!: string | null;
  @ApiProperty(nullable({ type: LastCheckDto })) last!: LastCheckView | null;
}

@ApiSchema({ name: 'CheckDetails' })
export class CheckDetailsDto extends CheckDto implements CheckDetailsView {
  @ApiProperty(STRING) output!: string;
  @ApiProperty(STRING) challengeLog!: string;
}

@ApiSchema({ name: 'CheckRequest' })
export class CheckRequestDto implements CheckRequestView {
  @ApiProperty(INTEGER) requestCount!: number;
}
