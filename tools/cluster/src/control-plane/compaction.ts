async function call(url: string, body: object): Promise<unknown> {
  const response = await fetch(url, { method: 'POST', body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok && !text.includes('has been compacted')) throw new Error(`etcd answered ${text}`);
  return JSON.parse(text);
}

/** Compacts up to the present. The key that is written first makes every version a client holds a past one. */
export async function compactEtcd(etcdUrl: string): Promise<void> {
  const put = await call(`${etcdUrl}/v3/kv/put`, { key: btoa('/compacted') });
  const { revision } = (put as { header: { revision: string } }).header;
  await call(`${etcdUrl}/v3/kv/compaction`, { revision, physical: true });
}
