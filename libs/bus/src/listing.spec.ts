import { newestThatFit } from './listing';

describe('newestThatFit', () => {
  it.each([
    [100, ['old', 'ééé', 'new']],
    [15, ['ééé', 'new']],
    [14, ['new']],
    [5, []],
  ])('keeps the last items within %d bytes', (bytes, kept) => {
    expect(newestThatFit(['old', 'ééé', 'new'], bytes)).toEqual(kept);
  });
});
