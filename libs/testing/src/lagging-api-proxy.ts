import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { freePort } from '@kimo/cluster';

interface Kubeconfig {
  clusters: [{ cluster: Record<string, string | boolean> }];
}

/** A proxy to the API server that can hold back the watches of one resource, while every other request goes through. */
export class LaggingApiProxy {
  private readonly watches = new Map<IncomingMessage, string>();
  private isHeld: (url: string) => boolean = () => false;
  private stop = (): void => undefined;

  private constructor(readonly kubeconfig: string) {}

  /**
   * `original` is the path of a service's kubeconfig. Start a replica with `KUBECONFIG` set to the proxy's
   * `kubeconfig`. Without `plural`, every watch is held back. `host` is where the replica can reach the proxy.
   */
  static async start(original: string, plural?: string, host = '127.0.0.1'): Promise<LaggingApiProxy> {
    const config = JSON.parse(readFileSync(original, 'utf8')) as Kubeconfig;
    const { server: upstream, 'certificate-authority-data': authority } = config.clusters[0].cluster;
    const ca = Buffer.from(String(authority), 'base64');
    const api = new LaggingApiProxy(`${original}-lagging`);
    const server = createServer((incoming, outgoing) => {
      const { url = '', method, headers } = incoming;
      const forwarded = request(`${upstream}${url}`, { method, headers, ca }, (reply) => {
        outgoing.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
        reply.on('data', (chunk) => outgoing.write(chunk)).on('close', () => outgoing.end());
        if (!url.includes(plural ? `/${plural}?watch=true` : '?watch=true')) return;
        api.watches.set(
          reply.on('close', () => api.watches.delete(reply)),
          url,
        );
        if (api.isHeld(url)) reply.pause();
      });
      outgoing.on('close', () => outgoing.writableEnded || forwarded.destroy());
      incoming.pipe(forwarded).on('error', () => outgoing.destroy());
    });
    const port = await freePort();
    await once(server.listen(port, host), 'listening');
    api.stop = () => server.close().closeAllConnections();
    config.clusters[0].cluster = { server: `http://${host}:${port}`, 'insecure-skip-tls-verify': true };
    writeFileSync(api.kubeconfig, JSON.stringify(config), { mode: 0o600 });
    return api;
  }

  hold(): void {
    this.holdOnly(() => true);
  }

  holdOnly(isHeld: (url: string) => boolean): void {
    this.isHeld = isHeld;
    for (const [watch, url] of this.watches) {
      if (isHeld(url)) watch.pause();
      else watch.resume();
    }
  }

  release(): void {
    this.holdOnly(() => false);
  }

  close(): void {
    this.stop();
  }
}
