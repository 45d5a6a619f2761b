// Without timings from an earlier run, Jest starts the largest files first. A slow file that starts late then runs alone.
import { createRequire } from 'node:module';

const { default: DefaultSequencer } = createRequire(import.meta.url)('@jest/test-sequencer');

const SLOW_FILES = /real-software|in-cluster|chaos\.int|router\/real-pods|scheduling|solvers|console-\w+\.e2e/;

export default class SlowestFirstSequencer extends DefaultSequencer {
  async sort(tests) {
    const isSlow = ({ path }) => Number(SLOW_FILES.test(path));
    return (await super.sort(tests)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}
