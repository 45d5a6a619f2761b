import { type EnvVar, receivesFlag } from '@kimo/api';
import type { Draft } from './draft';

const FLAG_SHAPE = /^[\w-]+\{.+\}$/s;

function holdsFlag({ name, value = '', valueFrom }: EnvVar): boolean {
  return !valueFrom && (name === 'FLAG' || (/flag/i.test(name) && FLAG_SHAPE.test(value)));
}

export function isFlagFile(path: string): boolean {
  return /(^|\/)flag(\.txt)?$/i.test(path);
}

/** Takes the flag out of the variables, because anyone who can read a template would see it. Gives its Secret. */
export function moveFlag({ name, parts, source }: Draft): { name: string } | undefined {
  const variables = parts.flatMap(({ container }) => container.env?.filter(holdsFlag) ?? []);
  const flag = (variables.find((each) => each.name === 'FLAG') ?? variables[0])?.value ?? '';
  for (const { container, source: service } of parts) {
    const held = container.env?.filter(holdsFlag) ?? [];
    const moved = held.find(({ value = '' }) => value === flag);
    if (moved) {
      container.flag = { ...container.flag, env: moved.name };
      // Kubernetes expands $(NAME), and the flag's variable comes first.
      const expand = (text: string): string =>
        FLAG_SHAPE.test(flag) ? text.replaceAll(flag, `$(${moved.name})`) : text;
      container.env = container.env
        ?.filter((each) => each !== moved)
        .map((each) => ({ ...each, value: each.value && expand(each.value) }));
      service.note('changed', `${moved.name} now comes from the flag's Secret`);
    }
    const left = container.env?.filter(holdsFlag).map((each) => each.name) ?? [];
    if (left.length > 0)
      service.note(
        'todo',
        `a template has one flag, so ${left.join(' and ')} is still in plain text: use valueFrom.secretKeyRef`,
      );
    else if (FLAG_SHAPE.test(flag) && JSON.stringify(container).includes(JSON.stringify(flag).slice(1, -1)))
      service.note('todo', 'the flag is still in plain text in this container: deliver it with flag.env or flag.file');
  }
  if (!parts.some(({ container }) => receivesFlag({ flag: container.flag, files: container.files }))) return undefined;
  const secret = `${name}-flag`;
  source.note('todo', `store the flag: kubectl -n kimo create secret generic ${secret} --from-literal=flag='...'`);
  return { name: secret };
}
