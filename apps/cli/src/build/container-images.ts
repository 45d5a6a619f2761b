import type { ContainerSpec, TemplateSpec } from '@kimo/crd';
import { SOLVER_BUILD, type TemplateManifest } from '../import/challenge';

export type NamedContainer = ContainerSpec & { readonly name: string };

const named = (container: ContainerSpec): NamedContainer => ({ ...container, name: container.name ?? 'main' });

/** The main container comes first. */
export function containersOf({ container, companions = [] }: TemplateSpec): NamedContainer[] {
  return [container, ...companions].map(named);
}

/** The image of each container, and that of the solver under the name SOLVER_BUILD. */
export function imagesOf(spec: TemplateSpec): { readonly name: string; readonly image?: string }[] {
  return [...containersOf(spec), { name: SOLVER_BUILD, image: spec.check?.image }];
}

export type ContainerImages = ReadonlyMap<string, Pick<ContainerSpec, 'image' | 'imagePullPolicy'>>;

/** The template with other images, given by container name. */
export function withImages(template: TemplateManifest, images: ContainerImages): TemplateManifest {
  const replace = (container: ContainerSpec): ContainerSpec => ({ ...container, ...images.get(named(container).name) });
  const { container, companions, check } = template.spec;
  return {
    ...template,
    spec: {
      ...template.spec,
      container: replace(container),
      ...(companions && { companions: companions.map(replace) }),
      ...(check && { check: { ...check, ...images.get(SOLVER_BUILD) } }),
    },
  };
}
