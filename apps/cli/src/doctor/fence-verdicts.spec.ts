import { fenceVerdicts, isSettled, tallyOf } from './fence-verdicts';

const TARGETS = ['instance', 'api', 'node', 'companion'];
const round = (...reached: string[]): string =>
  TARGETS.map((target) => `${target} ${reached.includes(target) ? 'reached' : 'blocked'}\n`).join('');
const [FENCED, UNFENCED] = [round('companion').repeat(2), round('instance', 'api', 'node').repeat(2)];

function judge(fenced: string, unfenced: string): { settled: boolean; amiss: string[] } {
  const tallies = { fenced: tallyOf(fenced), unfenced: tallyOf(unfenced) };
  const amiss = fenceVerdicts(tallies).filter(({ status }) => status !== 'pass');
  return {
    settled: isSettled(tallies),
    amiss: amiss.map(({ status, name, message }) => `${status} ${name} ${message}`),
  };
}

describe("the fence's verdicts", () => {
  it('pass when each control gets through and nothing else does', () => {
    expect(judge(FENCED, UNFENCED)).toEqual({ settled: true, amiss: [] });
  });

  it("fail for a fence that comes only after the pod's first moment", () => {
    expect(judge(round('instance') + FENCED, UNFENCED).amiss).toEqual([
      expect.stringMatching(/^fail fence-instances .*in 1 of 3 tries/),
    ]);
  });

  it('pass nothing that was blocked at another address than its control reached', () => {
    const { amiss } = judge(FENCED, UNFENCED.replaceAll('api reached', 'api reached 10.96.0.1 443'));
    expect(amiss).toEqual([expect.stringMatching(/^warn fence-api not proven/)]);
  });

  it('only warn of a pod that reaches its own node', () => {
    expect(judge(round('companion', 'node').repeat(2), UNFENCED).amiss).toEqual([
      expect.stringMatching(/^warn fence-node/),
    ]);
  });

  it.each([
    ['no pod has a network', round().repeat(3), round().repeat(3)],
    ['the pods log nothing', '', ''],
    ['each has tried only once', round('companion'), round('instance', 'api', 'node')],
  ])('pass nothing when %s', (_, fenced, unfenced) => {
    expect(judge(fenced, unfenced)).toEqual({
      settled: false,
      amiss: Array(4).fill(expect.stringContaining('not proven')),
    });
  });
});
