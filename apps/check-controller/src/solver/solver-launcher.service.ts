import { Injectable } from '@nestjs/common';
import type { ChallengeInstance, CheckSpec, TemplateSpec } from '@kimo/crd';
import { CONFIG_MAPS, type ConfigMap, isKubeError, NETWORK_POLICIES, SECRETS } from '@kimo/kube';
import { InformerFactory } from '@kimo/service';
import { CheckCaches } from '../check-caches';
import { CheckControllerConfig } from '../check-controller.config';
import { buildSolverConfigMap } from './solver-files';
import { buildSolverPod } from './solver-pod';
import { buildSolverPolicies } from './solver-policies';

/** An earlier reconcile, perhaps on another replica, may have created the object. */
function ignoreAlreadyExists(error: unknown): void {
  if (!isKubeError(error, 409)) throw error;
}

/** Creates a solver's policies, its files, and last its pod. */
@Injectable()
export class SolverLauncher {
  constructor(
    private readonly config: CheckControllerConfig,
    private readonly informers: InformerFactory,
    private readonly caches: CheckCaches,
  ) {}

  /** Returns why the solver cannot be started, or nothing once its pod exists. */
  async launch(instance: ChallengeInstance, spec: TemplateSpec): Promise<string | undefined> {
    const { check = {} } = spec;
    const missingFile = await this.findMissingFile(check);
    if (missingFile) return missingFile;
    const configMap = buildSolverConfigMap(instance, check);
    try {
      for (const policy of buildSolverPolicies(instance, spec))
        await this.informers.api(NETWORK_POLICIES).create(policy).catch(ignoreAlreadyExists);
      if (configMap) await this.informers.api(CONFIG_MAPS).create(configMap).catch(ignoreAlreadyExists);
      await this.caches.solverPods.create(buildSolverPod(instance, spec, this.config.helperImage));
      return undefined;
    } catch (error) {
      if (isKubeError(error, 400, 403, 422)) return error.message;
      throw error;
    }
  }

  /** A pod whose volume lacks its source only waits, and its status does not say why. */
  private async findMissingFile({ files = [] }: CheckSpec): Promise<string | undefined> {
    for (const { configMapKeyRef, secretKeyRef } of files) {
      const ref = configMapKeyRef ?? secretKeyRef;
      if (!ref || ref.optional) continue;
      const source: Pick<ConfigMap, 'data' | 'binaryData'> | undefined = configMapKeyRef
        ? await this.informers.api(CONFIG_MAPS).get(ref.name)
        : await this.informers.api(SECRETS).get(ref.name);
      if (!Object.hasOwn({ ...source?.data, ...source?.binaryData }, ref.key))
        return `There is no ${configMapKeyRef ? 'ConfigMap' : 'Secret'} ${ref.name} with the key ${ref.key}.`;
    }
    return undefined;
  }
}
