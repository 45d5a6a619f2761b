import { Injectable } from '@nestjs/common';
import type { Principal } from '@kimo/backend';
import { InstanceCache } from '@kimo/caches';
import { type CheckDetailsView, type CheckRequestView, Refusal } from '@kimo/contracts';
import { LEASES, requestCheck } from '@kimo/kube';
import { InformerFactory } from '@kimo/service';
import { TemplatesService } from '../templates/templates.service';
import { checkView } from './check-view';

@Injectable()
export class ChecksService {
  constructor(
    private readonly templates: TemplatesService,
    private readonly instances: InstanceCache,
    private readonly informers: InformerFactory,
  ) {}

  /** The check controller has masked the flags in both texts before it stored them. */
  getDetails(caller: Principal, name: string): CheckDetailsView {
    const template = this.templates.getVisible(caller, name);
    const view = checkView(template, this.instances.ofTemplate(name));
    if (!view) throw new Refusal('not_found', `The template ${name} has no solver. Give it one in spec.check.`);
    const { output = '', challengeLog = '' } = template.status?.check ?? {};
    return { ...view, output, challengeLog };
  }

  async request(caller: Principal, name: string): Promise<CheckRequestView> {
    const { problem } = this.getDetails(caller, name);
    if (problem) throw new Refusal('invalid_request', `The template ${name} cannot be checked: ${problem}`);
    return { requestCount: await requestCheck(this.informers.api(LEASES), this.templates.getVisible(caller, name)) };
  }
}
