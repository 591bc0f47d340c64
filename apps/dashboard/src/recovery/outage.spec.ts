import { outageStart } from './outage.ts';

const at = (clock) => `2027-01-01T${clock}:00.000Z`;
const history = (...changes) => changes.map(([clock, cause]) => ({ changed_at: at(clock), cause }));

it('starts a little before the first failure since the receiver last worked', () => {
  const data = history(
    ['12:00', 'paused_automatically'],
    ['10:00', 'attempt_failed'],
    ['09:00', 'delivery_succeeded'],
    ['08:00', 'attempt_failed'],
  );
  expect(outageStart({ failing_since: at('10:00'), data })).toBe(at('09:55'));
});

it('reaches back across a resume and a new URL that did not help', () => {
  const data = history(
    ['12:01', 'attempt_failed'],
    ['12:00', 'url_changed'],
    ['11:01', 'attempt_failed'],
    ['11:00', 'resumed'],
    ['10:00', 'paused_manually'],
  );
  expect(outageStart({ failing_since: at('12:01'), data })).toBe(at('09:55'));
});

it('is unknown until health has heard of the outage', () => {
  expect(outageStart({ failing_since: null, data: [] })).toBeUndefined();
});
