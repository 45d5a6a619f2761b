import { Injectable } from '@nestjs/common';
import { Refusal } from '@kimo/contracts';
import { CONFIG_MAPS, type ConfigMap, isStaleWriteError, type ResourceClient } from '@kimo/kube';
import { InformerFactory, KeyedMutex, Logger, SingleFlight } from '@kimo/service';
import { parseKnownFields } from '../known-fields.pipe';
import type { Binding } from './binding';
import { CreateChallengeDto } from './chall-manager.dto';

// All bindings share one ConfigMap, so that the adapter's Role can be limited to that name.
const CONFIG_MAP_NAME = 'kimo-chall-manager';
// A write is tried again when it conflicts with a write by another replica.
const MAX_WRITE_ATTEMPTS = 10;

export function throwChallengeNotFound(id: string): never {
  throw new Refusal('not_found', `Challenge ${id.slice(0, 64)} not found.`);
}

/** Stores the bindings in a ConfigMap, by challenge id. Reads are uncached, so every replica sees an edit at once. */
@Injectable()
export class BindingStore {
  private readonly configMaps: ResourceClient<ConfigMap>;
  private readonly writeLock = new KeyedMutex();
  private readonly reads = new SingleFlight<Binding[]>();

  constructor(
    informers: InformerFactory,
    private readonly logger: Logger,
  ) {
    this.configMaps = informers.api(CONFIG_MAPS);
  }

  async list(): Promise<Binding[]> {
    return this.parseBindings(await this.configMaps.get(CONFIG_MAP_NAME));
  }

  /** A burst of starts shares its reads. */
  async findByTemplate(template: string): Promise<Binding | undefined> {
    const bindings = await this.reads.run(CONFIG_MAP_NAME, () => this.list());
    return bindings.find(({ scenario }) => scenario === template);
  }

  async get(id: string): Promise<Binding> {
    return (await this.list()).find((binding) => binding.id === id) ?? throwChallengeNotFound(id);
  }

  /** Stores the result of applying `change` to the current binding. A result of undefined removes the binding. */
  update<T extends Binding | undefined>(
    id: string,
    change: (current: Binding | undefined, all: Binding[]) => T,
  ): Promise<T> {
    return this.writeLock.run(CONFIG_MAP_NAME, async () => {
      for (let attempt = 1; ; attempt++) {
        try {
          const stored = await this.configMaps.get(CONFIG_MAP_NAME);
          const all = this.parseBindings(stored);
          const binding = change(
            all.find((each) => each.id === id),
            all,
          );
          const value = binding ? JSON.stringify({ ...binding, id: undefined }) : null;
          if (stored) await this.configMaps.patch(stored, { data: { [id]: value } });
          else if (value) await this.configMaps.create({ metadata: { name: CONFIG_MAP_NAME }, data: { [id]: value } });
          return binding;
        } catch (error) {
          if (!isStaleWriteError(error) || attempt >= MAX_WRITE_ATTEMPTS) throw error;
        }
      }
    });
  }

  /** Skips invalid entries, so that a bad manual edit of one binding does not break the others. */
  private parseBindings(stored: ConfigMap | undefined): Binding[] {
    return Object.entries(stored?.data ?? {}).flatMap(([id, value]) => {
      try {
        return [parseKnownFields(CreateChallengeDto, { ...(JSON.parse(value) as object), id })];
      } catch (error) {
        this.logger.warnThrottled(`ignoring the entry ${id} of the ConfigMap ${CONFIG_MAP_NAME}`, error);
        return [];
      }
    });
  }
}
