import * as fc from 'fast-check';
import { Progress } from './progress.ts';

const ENDPOINTS = ['a', 'b'];
const step = fc.tuple(fc.constantFrom('read', 'read', 'finish', 'finish', 'finish', 'commit', 'crash'), fc.nat());

it('D7, D13: through any crashes, every delivery gets exactly one stored outcome', async () => {
  await fc.assert(
    fc.property(fc.array(step, { minLength: 50, maxLength: 200 }), (steps) => {
      const attempts = [];
      let committed = { offset: 0, attemptsOffset: 0 };
      let [progress, next, underWay, written] = [new Progress(committed), 0, [], 0];
      const actions = {
        read() {
          const source = progress.read(next++, attempts.length);
          written = Math.max(written, next);
          const due = ENDPOINTS.filter((endpointId) => !progress.hasOutcome(source.offset, 0, endpointId));
          underWay.push(...due.map((endpointId) => ({ source, endpointId })));
          source.unfinished += due.length - 1;
        },
        finish(choice) {
          for (const { source, endpointId } of underWay.splice(choice % (underWay.length || 1), 1)) {
            attempts.push({ sourceOffset: source.offset, sourceIndex: 0, endpointId });
            source.unfinished--;
          }
        },
        commit: () => (committed = progress.checkpoint(attempts.length)),
        crash() {
          [progress, next, underWay] = [new Progress(committed), committed.offset, []];
          for (const outcome of attempts.slice(committed.attemptsOffset)) progress.inherit(outcome);
        },
      };
      for (const [action, choice] of steps) actions[action](choice);
      while (next < written) actions.read();
      while (underWay.length > 0) actions.finish(0);

      expect(new Set(attempts.map((each) => `${each.sourceOffset}${each.endpointId}`)).size).toBe(2 * written);
      expect(attempts).toHaveLength(2 * written);
      expect(progress.checkpoint(attempts.length)).toEqual({ offset: written, attemptsOffset: attempts.length });
    }),
    { seed: 1, numRuns: 500 },
  );
});
