import { type Puzzle, search } from './search';

export interface Assignment extends Puzzle {
  /** This worker takes batch `lane`, and every `lanes`th after it. */
  readonly lane: number;
  readonly lanes: number;
}

export type Report = { readonly nonce: string } | { readonly tried: number };

const BATCH = 25_000;

addEventListener('message', ({ data }: MessageEvent<Assignment>) => {
  for (let batch = data.lane; ; batch += data.lanes) {
    const nonce = search(data, batch * BATCH, BATCH);
    postMessage((nonce === undefined ? { tried: BATCH } : { nonce }) satisfies Report);
    if (nonce !== undefined) return;
  }
});
