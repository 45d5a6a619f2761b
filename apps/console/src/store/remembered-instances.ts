import { isLive } from '../instance/phases';
import { readStorage, writeStorage } from '../session/browser-storage';
import type { InstanceStore, RememberedInstance } from './instance-store';

/** Keeps a player's live instances in the browser, so that the next visit can say which of them ended meanwhile. */
export function rememberLiveInstances(store: InstanceStore, owner: string, signal: AbortSignal): void {
  const key = `kimo.instances.${owner}`;
  store.setLiveAtLastVisit(JSON.parse(readStorage('localStorage', key) ?? '[]') as RememberedInstance[]);
  const unsubscribe = store.subscribe(() => {
    const { synced, instances } = store.getSnapshot();
    const live = instances.filter(isLive).map(({ name, template, expiresAt }) => ({ name, template, expiresAt }));
    if (synced) writeStorage('localStorage', key, live.length > 0 ? JSON.stringify(live) : undefined);
  });
  signal.addEventListener('abort', unsubscribe);
}
