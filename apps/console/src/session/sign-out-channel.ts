const channel = new BroadcastChannel('kimo.sign-out');

export function signOutOtherTabs(): void {
  channel.postMessage(null);
}

/** Returns a function that removes the listener. */
export function onSignOutInOtherTab(listener: () => void): () => void {
  channel.addEventListener('message', listener);
  return () => channel.removeEventListener('message', listener);
}
