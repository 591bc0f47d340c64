import { DAY, HOUR, MINUTE, SECOND, Timeline } from './timeline.ts';
import type { Trace } from './trace.ts';
import { defaults, ids, payload, World, type Answer, type Rules } from './world.ts';

const WEEKS = 4;

/** Four weeks in the life of an endpoint, and the time that its last retries take. The seed decides everything. */
export function simulate(seed: number, rules: Rules): Trace {
  const time = new Timeline(seed);
  const world = new World(time, rules);
  const end = time.now + WEEKS * 7 * DAY;
  const repeat = (longestWaitsMs: number[], action: () => void) => {
    time.after(time.upTo(time.pick(longestWaitsMs)), () => {
      if (time.now > end) return;
      action();
      repeat(longestWaitsMs, action);
    });
  };

  const receivers: Answer[] = [
    () => ({ statusCode: 204 }),
    () => ({ statusCode: 500 }),
    () => ({ statusCode: null }),
    () => ({ statusCode: 429, retryAfter: String(time.upTo(100_000)) }),
    () => ({ statusCode: time.chance(0.5) ? 204 : 503 }),
  ];
  repeat([MINUTE, HOUR, DAY, 12 * DAY], () => (world.answer = time.pick(receivers)));

  // Some senders fall silent for days.
  let events = 0;
  repeat([SECOND, MINUTE, HOUR, time.pick([12 * HOUR, 6 * DAY])], () => world.publish(`event ${++events}`));
  repeat([20 * DAY], () => world.changeUrl());
  repeat([30 * DAY], () => world.pause(false));
  repeat([4 * DAY], () => world.resume());
  repeat([3 * DAY], () => world.test());

  const replay = replayer(time, world, rules);
  repeat([4 * DAY], () => {
    // An impatient owner asks again and again, perhaps across midnight.
    const count = time.chance(0.1) ? 40 : 1;
    for (let index = 0; index < count; index++) time.after(index * 10 * MINUTE, replay);
  });

  time.run();
  return world.trace();
}

/** Stands in for the quota's table and for the log's selection, which are SQL. */
function replayer(time: Timeline, world: World, rules: Rules): () => void {
  const used = new Map<number, number>();
  return () => {
    const at = time.now;
    const window = rules.replayWindow(time.pick([{}, {}, { since: at - 3 * DAY }]), at);
    const day = rules.quotaDay(at).startsAt;
    const count = used.get(day) ?? 0;
    const accepted = count < defaults.replayQuota;
    world.happenings.push({ kind: accepted ? 'replay_accepted' : 'replay_refused', at });
    if (accepted) used.set(day, count + 1);
    if (!accepted || !window || world.paused) return;

    const includeMissed = time.chance(0.5);
    const selected = new Set<string>();
    const acknowledged = new Set<string>();
    for (const each of world.happenings) {
      if (each.kind === 'request' && each.statusCode === 204) acknowledged.add(each.eventId);
      else if (each.at < window.since || each.at > window.until) continue;
      else if (each.kind === 'request' || (each.kind === 'missed' && includeMissed)) selected.add(each.eventId);
    }
    for (const eventId of selected) {
      if (acknowledged.has(eventId)) continue;
      world.write({ kind: 'redelivery_requested', ...ids, ...payload, eventId, replayId: `replay ${at}`, at });
    }
  };
}
