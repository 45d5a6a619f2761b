import { useSyncExternalStore } from 'react';
import { useSession } from '../session/session';
import type { Snapshot } from './instance-store';

// Several looks a second, so that a countdown never skips a number. Only a new second causes a render.
const LOOK_MS = 250;

function everyTick(listener: () => void): () => void {
  const timer = setInterval(listener, LOOK_MS);
  return () => clearInterval(timer);
}

export function useLive(): Snapshot {
  const { store } = useSession();
  return useSyncExternalStore(store.subscribe, store.snapshot);
}

/** The server's time, to the second. */
export function useNow(): number {
  const { store } = useSession();
  return useSyncExternalStore(everyTick, () => Math.floor(store.now() / 1_000) * 1_000);
}
