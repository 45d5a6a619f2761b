import { type ChallengeTemplate, currentCondition, type KubeObject } from '@kimo/crd';
import {
  isStaleWriteError,
  type KubeClient,
  type ResourceClient,
  type ResourceType,
  SECRETS,
  SETS,
  TEMPLATES,
} from '@kimo/kube';
import { isSameJson } from '@kimo/primitives';
import { CliError } from '../command-line/cli-error';
import { poll } from '../poll';
import type { ApplyResult, DeployTarget } from './deploy-target';
import { type Manifest, mergeManifest } from './manifests';
import { whyNotReady } from './why-not-ready';

const RESOURCES: readonly ResourceType<KubeObject>[] = [TEMPLATES, SETS, SECRETS];
/** A controller's status write can come between the read and the write. */
const ATTEMPTS = 5;
const CHECK_TIMEOUT_MS = 60_000;
/** The controller may see a template before the Secret that was applied ahead of it. */
const SECRET_GRACE_MS = 5_000;

/** The challenges' namespace of a cluster. */
export class ClusterTarget implements DeployTarget {
  constructor(
    private readonly client: KubeClient,
    private readonly namespace: string,
    private readonly dryRun = false,
  ) {}

  async list(kind: string): Promise<Manifest[]> {
    const api = this.api(kind);
    const items = await api.list({ metadataOnly: kind === SECRETS.kind });
    return items.map((item) => ({ ...item, apiVersion: api.resource.apiVersion, kind }));
  }

  async apply(manifest: Manifest): Promise<ApplyResult> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.write(manifest);
      } catch (error) {
        if (!isStaleWriteError(error) || attempt === ATTEMPTS) throw error;
      }
    }
  }

  async remove({ kind, metadata }: Manifest): Promise<void> {
    const stored = await this.api(kind).get(metadata.name);
    if (stored && !this.dryRun) await this.api(kind).delete(stored);
  }

  async whyNotReady(template: string, signal: AbortSignal): Promise<string | undefined> {
    return whyNotReady(await this.waitForCheckedTemplate(template, signal));
  }

  /** The template, once the template controller has checked its present spec. */
  async waitForCheckedTemplate(name: string, signal?: AbortSignal): Promise<ChallengeTemplate> {
    const read = (): Promise<ChallengeTemplate | undefined> => this.client.api(TEMPLATES, this.namespace).get(name);
    const isChecked = (template?: ChallengeTemplate): boolean =>
      Boolean(template && currentCondition(template, 'Ready'));
    const lacksNoSecret = (template?: ChallengeTemplate): boolean =>
      !template || !/Missing$|^FlagNotBraced$/.test(currentCondition(template, 'Ready')?.reason ?? '');
    await poll(read, isChecked, CHECK_TIMEOUT_MS, signal);
    const template = await poll(read, lacksNoSecret, SECRET_GRACE_MS, signal);
    if (template && isChecked(template)) return template;
    throw new CliError(
      'unavailable',
      `No template controller has checked ${name}. Make sure that KIMO runs, and that it watches the namespace ${this.namespace}.`,
    );
  }

  private async write(manifest: Manifest): Promise<ApplyResult> {
    const api = this.api(manifest.kind);
    const stored = await api.get(manifest.metadata.name);
    if (!stored) {
      if (!this.dryRun) await api.create(manifest);
      return 'created';
    }
    const merged = mergeManifest(stored as Manifest, manifest);
    if (isSameJson(merged, stored)) return 'unchanged';
    if (!this.dryRun) await api.replace(merged as KubeObject);
    return 'updated';
  }

  private api(kind: string): ResourceClient<KubeObject> {
    const resource = RESOURCES.find((each) => each.kind === kind);
    if (!resource) throw new Error(`A ${kind} cannot be deployed.`);
    return this.client.api(resource, this.namespace);
  }
}
