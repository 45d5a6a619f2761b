import { asSpreadsheetText } from './spreadsheet-text';

it.each([
  ...['=1+1', '+cmd', '-2', '@SUM(A1)', '\t=1', '\r=1', ' =1', '＝1+1', "'quoted"],
  ...['007', '12345678901234567890', '1e5', '.5', '(3)', '$10', '1/2', '10:30', '٤٢'],
  ...['TRUE', 'false', '#N/A', '#REF!', 'SEPT2', 'Mar 1'],
])('marks %j as text', (text) => {
  expect(asSpreadsheetText(text)).toBe(`'${text}`);
});

it.each(['red', 'team-42', 'Zoë 王', '🚩 hunters', 'a=b', 'Marvin', 'true believers', '#hashtag', ''])(
  'leaves %j as it is',
  (text) => {
    expect(asSpreadsheetText(text)).toBe(text);
  },
);
