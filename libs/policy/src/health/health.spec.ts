import * as fc from 'fast-check';
import { pauseDueAt } from './decide.ts';
import { foldHealth, initialHealth } from './fold.ts';
import { HISTORY_LENGTH } from './history.ts';

const HOUR = 3_600_000;
const policy = { pauseAfterMs: 120 * HOUR, noticeIntervalMs: 24 * HOUR };

/* Times are in hours. */
const attempt = (kind) => (hour, fields) => ({
  kind,
  startedAt: hour * HOUR,
  durationMs: 0,
  trigger: 'initial',
  endpointVersion: 1,
  reason: 'The receiver answered 500',
  ...fields,
});
const change = (kind, fields) => (hour, endpointVersion) => ({ kind, at: hour * HOUR, endpointVersion, ...fields });
const failed = attempt('attempt_failed');
const delivered = attempt('attempt_succeeded');
const tested = change('test_succeeded');
const urlChanged = change('endpoint_reset', { cause: 'url_changed' });
const resumed = change('endpoint_reset', { cause: 'resumed' });
const pausedByOwner = change('endpoint_paused', { automatic: false });
const pausedByGodwit = change('endpoint_paused', { automatic: true });
const deleted = change('endpoint_deleted');
const fiveDaysOfFailure = [0, 24, 48, 72, 96, 120].map((hour) => failed(hour));

function fold(facts, health = initialHealth) {
  const notices = [];
  for (const fact of facts) {
    const step = foldHealth(policy, health, fact);
    health = step.health;
    notices.push(...step.notices.map(({ type, at }) => `${type} at ${at / HOUR}`));
  }
  return { health, notices };
}

function given(...past) {
  const before = fold(past).health;
  return {
    when(...facts) {
      const { health, notices } = fold(facts, before);
      const then = {
        health,
        thenStatus: (status) => (expect(health.status).toBe(status), then),
        thenCause: (cause) => (expect(health.history[0].cause).toBe(cause), then),
        thenClock: (hours) => (expect(health.outage.clockMs / HOUR).toBe(hours), then),
        thenPauseRequested: (requested) => (expect(health.pauseRequested).toBe(requested), then),
        thenNotices: (...expected) => (expect(notices).toEqual(expected), then),
        thenNothingChanges: () => expect([health === before, notices]).toEqual([true, []]),
      };
      return then;
    },
  };
}

it('H2: a failed automatic attempt degrades an active endpoint and starts its clock', () => {
  given().when(failed(1)).thenStatus('degraded').thenCause('attempt_failed').thenClock(0);
  given(failed(1))
    .when(failed(3, { trigger: 'retry' }))
    .thenClock(2);
});

it('H2: successes of a healthy endpoint change nothing', () => {
  given().when(delivered(1), tested(2, 1)).thenNothingChanges();
});

it.each([
  ['delivery_succeeded', delivered(9)],
  ['redelivery_succeeded', delivered(9, { trigger: 'replay' })],
  ['test_succeeded', tested(9, 1)],
  ['url_changed', urlChanged(9, 2)],
])('H3: %s clears degraded and resets the clock', (cause, fact) => {
  given(failed(0), failed(8)).when(fact).thenStatus('active').thenCause(cause);
  given(failed(0), failed(8), fact)
    .when(failed(10, { endpointVersion: 2 }))
    .thenClock(0);
});

it('H3: an attempt begun before the latest URL change or resume does not count', () => {
  given(urlChanged(1, 2)).when(failed(1)).thenNothingChanges();
  given(pausedByOwner(1, 2), resumed(1, 3))
    .when(failed(1, { endpointVersion: 2 }))
    .thenNothingChanges();
  given(urlChanged(1, 2), failed(2, { endpointVersion: 2 }))
    .when(delivered(2), tested(2, 1))
    .thenNothingChanges();
});

it('P6: a failed redelivery leaves health as it is', () => {
  given()
    .when(failed(1, { trigger: 'replay' }))
    .thenNothingChanges();
  given(failed(0))
    .when(failed(1, { trigger: 'replay' }))
    .thenNothingChanges();
});

it('H5: a failure five days into unbroken failure asks for a pause, and no earlier one does', () => {
  const fourDays = given(...fiveDaysOfFailure.slice(0, -1));
  const { outage } = fourDays.when(failed(119.5)).thenPauseRequested(false).health;
  expect(pauseDueAt(policy, outage)).toBe(120 * HOUR);
  fourDays.when(failed(120)).thenPauseRequested(true);
  fourDays.when(delivered(100), failed(120)).thenPauseRequested(false);
});

it('H5: a gap adds at most 24 h to the clock, and a failure that is reported late adds none', () => {
  given(failed(0)).when(failed(500)).thenClock(24).thenPauseRequested(false);
  given(failed(0), failed(5)).when(failed(3), failed(6)).thenClock(6);
});

it('H6: nothing but a resume ends a pause, and it brings a fresh clock', () => {
  given(...fiveDaysOfFailure)
    .when(delivered(120), tested(120, 1))
    .thenNothingChanges();
  const paused = given(...fiveDaysOfFailure, pausedByGodwit(120, 2));
  paused.when(delivered(121), tested(121, 2), failed(121), urlChanged(122, 3)).thenStatus('paused');
  paused.when(resumed(122, 3)).thenStatus('active').thenCause('resumed');
  paused.when(resumed(122, 3), failed(123, { endpointVersion: 3 })).thenClock(0);
});

it('H6: a new URL overtakes a pause that was only asked for', () => {
  given(...fiveDaysOfFailure)
    .when(urlChanged(120, 2))
    .thenStatus('active')
    .thenNotices();
});

it('H6: one change may bring a new URL together with a pause or a resume', () => {
  given(failed(0)).when(urlChanged(1, 2), pausedByOwner(1, 2)).thenStatus('paused');
  given(pausedByOwner(1, 2)).when(urlChanged(2, 3), resumed(2, 3)).thenStatus('active');
});

it('H7: a change that the gateway wrote twice counts once', () => {
  const changes = [urlChanged(1, 2), pausedByOwner(2, 3), resumed(3, 4)];
  given(...changes, failed(4, { endpointVersion: 4 }))
    .when(...changes)
    .thenNothingChanges();
});

it('a late attempt does not revive a deleted endpoint', () => {
  given(failed(0), deleted(1)).when(failed(1), deleted(1)).thenStatus('deleted').thenNothingChanges();
});

it('N1: a degraded period has one notice, however long it lasts', () => {
  given().when(failed(0), failed(1), failed(30), failed(60)).thenNotices('degraded at 0');
});

it('N2: a failure after a recovery starts a new period', () => {
  given(failed(0), delivered(1)).when(failed(24)).thenNotices('degraded at 24');
});

it('N3: a period that starts within 24 h of a notice sends none, until it outlasts that time', () => {
  given(failed(0), delivered(1)).when(failed(2), failed(23.5), failed(25), failed(60)).thenNotices('degraded at 25');
});

it('N3: a new URL resets the limit, and a resume does not', () => {
  given(failed(0), urlChanged(1, 2))
    .when(failed(2, { endpointVersion: 2 }))
    .thenNotices('degraded at 2');
  given(failed(0), pausedByOwner(1, 2), resumed(1, 3))
    .when(failed(2, { endpointVersion: 3 }))
    .thenNotices();
});

it('N4: only an automatic pause has a notice', () => {
  given(...fiveDaysOfFailure)
    .when(pausedByGodwit(120, 2), pausedByGodwit(120, 2))
    .thenNotices('paused at 120');
  given(failed(0)).when(pausedByOwner(1, 2)).thenCause('paused_manually').thenNotices();
});

it('flapping takes a few entries of the history, and leaves the older ones', () => {
  const flaps = Array.from({ length: 1000 }, (_, n) => [failed(2 + n / 1000), delivered(2 + n / 1000)]).flat();
  const { history } = given(pausedByOwner(0, 1), resumed(1, 2))
    .when(...flaps.map((fact) => ({ ...fact, endpointVersion: 2 })))
    .thenStatus('active')
    .thenNotices('degraded at 2').health;
  expect(history).toHaveLength(12);
  expect([history[1].repeats, history.at(-1).cause]).toEqual([995, 'paused_manually']);
});

it('H7: going on from a stored state at any point gives the same, with a bounded history', async () => {
  const steps = fc.array(fc.tuple(fc.constantFrom(0, 0.01, 1, 30), fc.boolean()), { maxLength: 300, size: 'max' });
  await fc.assert(
    fc.property(steps, fc.nat(300), (taken, cut) => {
      let hour = 0;
      const facts = taken.map(([gap, fails]) => (fails ? failed : delivered)((hour += gap)));
      const [whole, head] = [fold(facts), fold(facts.slice(0, cut))];
      const tail = fold(facts.slice(cut), JSON.parse(JSON.stringify(head.health)));
      expect({ health: tail.health, notices: [...head.notices, ...tail.notices] }).toEqual(whole);
      expect(whole.health.history.length).toBeLessThanOrEqual(HISTORY_LENGTH);
    }),
    { seed: 7 },
  );
});
