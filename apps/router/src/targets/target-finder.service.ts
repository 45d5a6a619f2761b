import { Injectable } from '@nestjs/common';
import { RouteTable } from '../route-table';
import type { Route } from '../routes';
import { CacheVerifier } from './cache-verifier.service';
import { choosePod } from './choose-pod';

export type Target =
  | { readonly do: 'connect'; readonly via: 'pod' | 'service'; readonly host: string; readonly port: number }
  /** Ask again when the promise resolves. */
  | { readonly do: 'confirm'; readonly confirmed: Promise<void> }
  | { readonly do: 'hold' };

const HOLD: Target = { do: 'hold' };

/** Decides where a connection to a route goes at this moment. */
@Injectable()
export class TargetFinder {
  constructor(
    private readonly table: RouteTable,
    private readonly verifier: CacheVerifier,
  ) {}

  find(route: Route, now: number): Target {
    // The pods of a sleeping instance may still be there, and be about to go.
    if (route.instance.status.asleep) return HOLD;
    const port = route.port.containerPort;
    const pod = choosePod(route, this.table.podsOf(route.instance), Math.random());
    if (pod && this.verifier.isConfirmed(pod, now)) return { do: 'connect', via: 'pod', host: pod.address, port };
    if (this.verifier.isApiServerAway(now)) return { do: 'connect', via: 'service', host: route.serviceAddress, port };
    return pod ? { do: 'confirm', confirmed: this.verifier.readPod(pod) } : HOLD;
  }
}
