import { DOCKER_CAPABILITIES, exceptionsOf } from '@kimo/domain';

/** A cluster that `kimo dev` or `kimo test` starts always allows these exceptions. None grants more than `docker run` does. */
export const DOCKER_EXCEPTIONS: readonly string[] = [
  'docker',
  ...exceptionsOf({
    runAsUser: 0,
    writableRoot: true,
    allowPrivilegeEscalation: true,
    capabilities: [...DOCKER_CAPABILITIES],
  }).map(({ name }) => name),
];

export function exceptionsBeyondDocker(exceptions: readonly string[]): string[] {
  return exceptions.filter((name) => !DOCKER_EXCEPTIONS.includes(name));
}

function describeRefusal(exceptions: readonly string[]): string {
  const risk = exceptionsBeyondDocker(exceptions).length > 0 ? ' That can amount to root on this machine.' : '';
  return `The challenge needs exceptions that the cluster does not allow.${risk}`;
}

/** The advice for a cluster that the command starts. `pid` is given if an earlier run left that cluster running. */
export function allowOptionAdvice(exceptions: readonly string[], pid?: number, command = 'dev'): string {
  const stop = pid ? `stop the cluster with \`kill ${pid}\` and ` : '';
  return `${describeRefusal(exceptions)} If you trust the challenge, ${stop}run: kimo ${command} --allow ${exceptionsBeyondDocker(exceptions).join(',')}`;
}

/** The advice for the cluster of a sourced .kimo/env. */
export function restartClusterAdvice(exceptions: readonly string[]): string {
  const list = [...new Set(['docker', ...exceptions])].join(',');
  return (
    `${describeRefusal(exceptions)} --allow does not change a cluster that is running. If you trust the challenge, ` +
    `stop npm start, run \`KIMO_ALLOWED_EXCEPTIONS=${list} npm start\`, and source .kimo/env again.`
  );
}
