import { Injectable } from '@nestjs/common';
import { RESTORE_CONFIG_MAP, type RestoreStep } from '@kimo/domain';
import { CONFIG_MAPS } from '@kimo/kube';
import { InformerFactory } from '@kimo/service';

/** Reads the ConfigMap in which `kimo restore` records its progress. */
@Injectable()
export class RestoreState {
  constructor(private readonly informers: InformerFactory) {}

  async isRestoringStreams(): Promise<boolean> {
    const progress = await this.informers.api(CONFIG_MAPS).get(RESTORE_CONFIG_MAP);
    return progress?.data?.step === ('streams' satisfies RestoreStep);
  }
}
