import { Module } from '@nestjs/common';
import { KubernetesModule } from '@kimo/service';
import { CertificateService } from './accept/certificate.service';
import { Listeners } from './accept/listeners.service';
import { HostOrTicketReader } from './accept/host-or-ticket-reader.service';
import { RouteResolver } from './accept/route-resolver.service';
import { UnroutedClients } from './accept/unrouted-clients';
import { ConnectionObserversModule } from './connection-observer';
import { Connections } from './relay/connections.service';
import { RouteTableModule } from './route-table';
import { CacheVerifier } from './targets/cache-verifier.service';
import { TargetFinder } from './targets/target-finder.service';
import { WatchFreshness } from './targets/watch-freshness.service';

/** Carries connections: `accept` learns which instance a client wants, `targets` finds its pod, and `relay` copies. */
@Module({
  imports: [KubernetesModule, RouteTableModule, ConnectionObserversModule],
  providers: [
    Listeners,
    CertificateService,
    HostOrTicketReader,
    UnroutedClients,
    RouteResolver,
    WatchFreshness,
    CacheVerifier,
    TargetFinder,
    Connections,
  ],
})
export class DataPathModule {}
