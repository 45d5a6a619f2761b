import { ensurePrograms, type ProgressListener, Workspace } from '@kimo/cluster';
import type { Stack } from '@kimo/stack';
import { LoopbackInstances, scratchDir, withRouterOnlyStack } from '@kimo/testing';
import type { BenchOptions } from './options';
import type { ResultRow } from './report';

export interface RouterContext {
  readonly options: BenchOptions;
  readonly log: ProgressListener;
  /** No router runs in it yet. */
  readonly stack: Stack;
  readonly instances: LoopbackInstances;
  /** Runs wrk, HAProxy and Traefik. */
  readonly workspace: Workspace;
}

/** Runs one of the router's scenarios on a cluster of its own, whose pods' addresses are on loopback. */
export async function withRouterContext(
  options: BenchOptions,
  log: ProgressListener,
  scenario: (context: RouterContext) => Promise<ResultRow[]>,
): Promise<ResultRow[]> {
  const path = await ensurePrograms(['wrk', 'haproxy', 'traefik'], log);
  return withRouterOnlyStack(async (world) => {
    // The adapter creates the streams, so that the router logs each connection as it does at an event.
    await world.stack.addReplica('backend-adapter');
    const instances = new LoopbackInstances(world);
    const workspace = await Workspace.open(scratchDir(), path, async (opened) => opened);
    try {
      return await scenario({ options, log, stack: world.stack, instances, workspace });
    } finally {
      await workspace.close();
    }
  });
}
