import { basename, dirname } from 'node:path';
import type { Cluster } from '@kimo/cluster';
import type { ContainerSpec } from '@kimo/crd';
import { importImage, pathOfProgram } from './import-image';

const IMAGE = 'kimo.local/dns:dev';

/** BusyBox has no UDP server, so this gives the node an image of CoreDNS. It answers every TXT query with `answer`. */
export async function dnsServer(cluster: Cluster, dir: string, answer: string): Promise<ContainerSpec> {
  const program = await pathOfProgram('coredns');
  await importImage(cluster, dir, IMAGE, ['-C', dirname(program), basename(program)]);
  const content = `.:53 {\n  template IN TXT {\n    answer "{{ .Name }} 60 IN TXT ${answer}"\n  }\n}\n`;
  return {
    image: IMAGE,
    command: [`/${basename(program)}`, '-conf', '/Corefile'],
    files: [{ path: '/Corefile', content }],
  };
}
