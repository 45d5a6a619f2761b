import type { Endpoint } from '@kimo/crd';

// Both waits end by themselves: the plugin may enforce no policy, and a port that stays shut is the solver's to find.
const ISOLATION_SECONDS = 10;
const ENDPOINTS_SECONDS = 30;

const SCRIPT = `
trap 'exit 1' TERM
now() { /bin/busybox date +%s; }
connects() { /bin/busybox nc -w 1 "$1" "$2" -e /bin/busybox true 2>/dev/null; }
end=$(( $(now) + ${ISOLATION_SECONDS} ))
while connects "$KUBERNETES_SERVICE_HOST" "$KUBERNETES_SERVICE_PORT" && [ "$(now)" -lt $end ]; do
  /bin/busybox usleep 200000
done
end=$(( $(now) + ${ENDPOINTS_SECONDS} ))
while [ $# -gt 0 ] && [ "$(now)" -lt $end ]; do
  if connects "$1" "$2"; then shift 2; else /bin/busybox usleep 200000; fi
done
exit 0
`;

/**
 * The command of the solver's init container. Policies and Services take effect a moment after a pod has started, so it
 * waits until the API server is cut off and each TCP endpoint answers. A solver that tries only once would fail without.
 */
export function networkWaitCommand(endpoints: readonly Endpoint[]): string[] {
  const targets = endpoints.filter(({ protocol }) => protocol !== 'udp').flatMap(({ host, port }) => [host, `${port}`]);
  return ['/bin/busybox', 'sh', '-c', SCRIPT, 'sh', ...targets];
}
