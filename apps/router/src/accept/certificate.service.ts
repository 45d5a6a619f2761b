import { constants, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createSecureContext, type SecureContext } from 'node:tls';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Logger } from '@kimo/service';
import { certificateExpiry } from '../metrics';
import { RouterConfig } from '../router.config';

// The kubelet updates a mounted Secret by swapping a symbolic link, which a watch on the file would miss.
const RELOAD_INTERVAL_MS = 2_000;
// A client gains little from resuming when the next connection may reach another replica, and a resumed TLS 1.2
// session does not report its server name.
const SECURE_OPTIONS = constants.SSL_OP_NO_TICKET | constants.SSL_OP_NO_RENEGOTIATION;

/** Keeps the wildcard certificate up to date with its files. Open connections keep the certificate they began with. */
@Injectable()
export class CertificateService implements OnModuleInit, OnApplicationShutdown {
  /** The last usable certificate, if there has been one. */
  context?: SecureContext;
  private loadedText?: string;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly config: RouterConfig,
    private readonly logger: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    const files = this.config.certificateFiles;
    if (!files) return;
    const reload = (): Promise<void> =>
      this.load(files.cert, files.key).catch((error: unknown) =>
        this.logger.warnThrottled('cannot load KIMO_ROUTER_TLS_CERT and KIMO_ROUTER_TLS_KEY', error),
      );
    await reload();
    this.timer = setInterval(() => void reload(), RELOAD_INTERVAL_MS);
  }

  onApplicationShutdown(): void {
    clearInterval(this.timer);
  }

  private async load(certFile: string, keyFile: string): Promise<void> {
    const [cert, key] = await Promise.all([readFile(certFile, 'utf8'), readFile(keyFile, 'utf8')]);
    if (cert + key === this.loadedText) return;
    // createSecureContext accepts empty text, which a file has for a moment while it is overwritten.
    if (!cert.trim() || !key.trim()) throw new Error('a file is empty');
    const { validTo, subjectAltName } = new X509Certificate(cert);
    this.context = createSecureContext({ cert, key, secureOptions: SECURE_OPTIONS });
    this.loadedText = cert + key;
    certificateExpiry.set(Date.parse(validTo) / 1_000);
    this.logger.info('loaded the certificate', { names: subjectAltName, validTo });
  }
}
