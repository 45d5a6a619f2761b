const READ_AS_SOMETHING_ELSE = [
  // A formula, also in full-width characters. A spreadsheet drops leading white space, and a leading apostrophe.
  /^[\s=+\-@'＝＋－＠]/u,
  // A number, an amount of money, a date or a time. Such a cell loses its leading zeros and all but 15 digits.
  /^[\p{Sc}\s(.,%]*\p{Nd}/u,
  /^(true|false|#.*[!?]|#n\/a)\s*$/i,
  /^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s./-]*\d/i,
];

/** Puts an apostrophe before text that a spreadsheet would run or convert. Quotes in the CSV prevent neither. */
export function asSpreadsheetText(text: string): string {
  return READ_AS_SOMETHING_ELSE.some((pattern) => pattern.test(text)) ? `'${text}` : text;
}
