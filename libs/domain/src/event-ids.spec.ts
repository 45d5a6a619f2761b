import fc from 'fast-check';
import { eventIdOf, type IdOffset, sequenceAtId, withNewOffset } from './event-ids';

const START = Date.parse('2030-01-01T10:00:00Z');

it('uses the sequence number as the id in a log that was never restored', () => {
  expect([eventIdOf([], 7), sequenceAtId([], 7), sequenceAtId([], 0)]).toEqual([7, 7, 0]);
});

it('resumes any id that was ever issued after exactly the events that were issued up to it', () => {
  const round = fc.record({ appended: fc.nat(8), backupIndex: fc.nat(), wholeLog: fc.boolean() });
  fc.assert(
    fc.property(fc.array(round, { maxLength: 6 }), (rounds) => {
      // `ids` holds the id of each event in the log, by sequence number.
      let state: { ids: number[]; offsets: IdOffset[] } = { ids: [], offsets: [] };
      const backups = [state];
      const issued = [0];
      for (const [index, { appended, backupIndex, wholeLog }] of rounds.entries()) {
        for (let count = 0; count < appended; count++) {
          const id = eventIdOf(state.offsets, state.ids.length + 1);
          expect(id).toBeGreaterThan(Math.max(...issued));
          expect(String(id)).toMatch(/^\d{1,15}$/);
          issued.push(id);
          backups.push((state = { ...state, ids: [...state.ids, id] }));
        }
        for (const id of issued)
          expect(Math.min(sequenceAtId(state.offsets, id), state.ids.length)).toBe(
            state.ids.filter((each) => each <= id).length,
          );
        const { ids, offsets: saved } = backups[backupIndex % backups.length] ?? state;
        const offsets = withNewOffset(saved, wholeLog ? 0 : ids.length, START + 1_000 * index);
        state = { offsets, ids: wholeLog ? ids.map((_, at) => eventIdOf(offsets, at + 1)) : ids };
        expect(state.ids).toEqual(ids.map((_, at) => eventIdOf(offsets, at + 1)));
        issued.push(...state.ids);
      }
    }),
  );
});
