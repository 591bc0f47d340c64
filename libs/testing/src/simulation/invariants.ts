import assert from 'node:assert/strict';
import { DAY, HOUR, MINUTE, SECOND } from './timeline.ts';
import type { Happening, Request, Trace } from './trace.ts';

/* The promises of the manual, with its numbers written out. Nothing here uses the policy or the settings. */

const WAITS_MS = [5 * SECOND, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 10 * HOUR];
/** For a fact to reach the service that acts on it. */
const LAG_MS = 5 * SECOND;

/** Throws at the first promise that a run has broken. */
export function checkInvariants(trace: Trace): void {
  assert.equal(trace.waiting, 0, 'R5: nothing waits for ever');
  const byEvent = Map.groupBy(trace.happenings, (each) => ('eventId' in each ? each.eventId : undefined));
  for (const [eventId, story] of byEvent) if (eventId) checkDelivery(eventId, story);
  checkHealth(trace);
  for (const rebuilt of trace.rebuilt) assert.deepEqual(rebuilt, trace.health, 'H7: a rebuild equals the live state');

  const asked = trace.happenings.filter(({ kind }) => kind === 'replay_accepted' || kind === 'replay_refused');
  for (const [date, ofDay] of Map.groupBy(asked, ({ at }) => new Date(at).toISOString().slice(0, 10))) {
    const exact = ofDay.every(({ kind }, index) => (kind === 'replay_accepted') === index < 20);
    assert(exact, `P9: the first 20 replays of ${date} are accepted, and no more`);
  }
}

function checkDelivery(eventId: string, story: Happening[]): void {
  const requests = story.filter((each) => each.kind === 'request');
  const automatic = requests.filter(({ replayId }) => !replayId);
  const acknowledgedAt = requests.find(succeeded)?.at ?? Infinity;
  const missed = story.some(({ kind }) => kind === 'missed');

  assert(automatic.length <= 8, `R1: ${eventId} has at most eight automatic attempts`);
  assert(acknowledgedAt < Infinity || missed || automatic.length === 8, `L4: ${eventId} is accounted for`);
  assert(
    automatic.every(({ startedAt }) => startedAt <= acknowledgedAt + LAG_MS),
    `D4, P5: a success ends the automatic attempts of ${eventId}`,
  );
  const replayIds = requests.flatMap(({ replayId }) => replayId ?? []);
  assert.equal(new Set(replayIds).size, replayIds.length, `P5: a replay makes one attempt of ${eventId}`);

  for (const [index, scheduledMs] of WAITS_MS.entries()) {
    const [failure, retry] = automatic.slice(index);
    if (!failure || !retry) break;
    const throttled = failure.statusCode === 429 || failure.statusCode === null;
    const leastMs = throttled ? Math.max(scheduledMs, MINUTE) : scheduledMs;
    const mostMs = failure.statusCode === 429 ? 2 * leastMs : leastMs;
    const waitMs = retry.startedAt - failure.at;
    assert(
      waitMs >= 0.8 * leastMs && waitMs <= 1.2 * mostMs,
      `R1 to R4: wait ${index + 1} of ${eventId} is ${waitMs} ms`,
    );
  }
}

/** Goes through the run as an owner with the manual would, and expects the same emails, pauses and status. */
function checkHealth({ happenings, emails, health }: Trace): void {
  const expected: string[] = [];
  let period: { clockMs: number; lastFailedAt: number; told: boolean } | undefined;
  let paused = false;
  let freshSince = 0;
  let toldAt = -Infinity;
  let pauseDueAt: number | undefined;

  for (const each of happenings) {
    const { kind, at } = each;
    assert(at <= (pauseDueAt ?? Infinity) + LAG_MS, 'H5: five days of failure pause the endpoint');
    if (kind === 'url_changed' || kind === 'resumed') {
      [period, pauseDueAt, freshSince] = [undefined, undefined, at];
      if (kind === 'resumed') paused = false;
      else toldAt = -Infinity;
    } else if (kind === 'paused_by_owner' || kind === 'paused_by_godwit') {
      if (kind === 'paused_by_godwit') {
        assert(pauseDueAt, 'H5: only five days of failure pause the endpoint');
        expected.push(`paused ${at}`);
      }
      [paused, pauseDueAt] = [true, undefined];
    } else if (paused || pauseDueAt || (each.kind === 'request' && each.startedAt < freshSince)) {
      continue;
    } else if (kind === 'test_succeeded' || (each.kind === 'request' && succeeded(each))) {
      period = undefined;
    } else if (each.kind === 'request' && !each.replayId) {
      period ??= { clockMs: 0, lastFailedAt: at, told: false };
      period.clockMs += Math.min(at - period.lastFailedAt, DAY);
      period.lastFailedAt = at;
      if (period.clockMs >= 5 * DAY) pauseDueAt = at;
      if (period.told || at - toldAt < DAY) continue;
      [period.told, toldAt] = [true, at];
      expected.push(`degraded ${at}`);
    }
  }

  const sent = emails.map(({ type, at }) => `${type} ${at}`);
  assert.deepEqual(sent, expected, 'N1 to N4: one email a degraded period, at most one a day, and one for a pause');
  assert.equal(
    health.status,
    paused ? 'paused' : period ? 'degraded' : 'active',
    'H2 to H6, P6: the status at the end',
  );
}

function succeeded({ statusCode }: Request): boolean {
  return statusCode === 204;
}
