import fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { renderJunitReport } from './junit-report';
import { TEST_RESULTS, type TestReport } from './test-result';

interface XmlElement {
  readonly name: string;
  readonly attributes: Record<string, string>;
  text: string;
}

/** Every element, in the document's order. Throws unless the document is well-formed. */
function parse(xml: string): XmlElement[] {
  const elements: XmlElement[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => elements.push({ name, attributes, text: '' }));
  parser.on('cdata', (text) => {
    const element = elements.at(-1);
    if (element) element.text += text;
  });
  parser.write(xml).close();
  return elements;
}

const aReport = (fields: Partial<TestReport>): TestReport => ({
  ...{ name: 'web', folder: null, result: 'failed', message: 'No flag.', durationMs: 1_500 },
  ...fields,
});

it('counts a challenge that was not checked as skipped, and never as passed', () => {
  const elements = parse(renderJunitReport(TEST_RESULTS.map((result) => aReport({ result, name: result }))));
  expect(elements[1]?.attributes).toMatchObject({ tests: '5', failures: '1', errors: '1', skipped: '2' });
  const children = elements.flatMap(({ name, attributes }, at) =>
    name === 'testcase' ? [`${attributes['name']} ${attributes['time']} ${elements[at + 1]?.name}`] : [],
  );
  expect(children).toEqual([
    'passed 1.5 system-out',
    'failed 1.5 failure',
    'error 1.5 error',
    'notChecked 1.5 skipped',
    'skipped 1.5 skipped',
  ]);
});

it("keeps markup in the solver's output and the challenge's log as text", () => {
  const output = 'a]]>b]]></failure>&amp;]]\0>\x1b[31mred\x1b[0m 🚩';
  const elements = parse(renderJunitReport([aReport({ output, challengeLog: '<b>' })]));
  expect(elements.at(-1)?.text).toBe(
    "No flag.\nThe solver's output:\n  a]]>b]]></failure>&amp;]]\uFFFD>red 🚩\nThe challenge's log:\n  <b>",
  );
});

it('is well-formed whatever the solver prints', () => {
  const awkward = fc.constantFrom(']]>', ']', '>', '<', '&', '&#0;', '&x;', '"', '\x1b[', '\uD83D', '\uDEA9', '\uFFFE');
  const text = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: 'binary-ascii', maxLength: 1 })) });
  const report = fc.record({
    ...{ name: text, folder: text, message: text, output: text, challengeLog: text },
    result: fc.constantFrom(...TEST_RESULTS),
  });
  const hasOneCase = (fields: Partial<TestReport>): void =>
    expect(parse(renderJunitReport([aReport(fields)])).filter(({ name }) => name === 'testcase')).toHaveLength(1);
  fc.assert(fc.property(report, hasOneCase), { seed: 16, numRuns: 500 });
});
