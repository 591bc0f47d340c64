import * as policy from '@godwit/policy';
import { checkInvariants } from './invariants.ts';
import { simulate } from './simulate.ts';
import { HOUR } from './timeline.ts';

const seeds = process.env.SIMULATION_SEED
  ? [Number(process.env.SIMULATION_SEED)]
  : Array.from({ length: Number(process.env.SIMULATION_RUNS ?? 60) }, (_, index) => index + 1);

/** Answers every kind of thing that happened. */
function runAll(rules) {
  const kinds = new Set();
  for (const seed of seeds) {
    try {
      const trace = simulate(seed, rules);
      checkInvariants(trace);
      for (const { kind } of trace.happenings) kinds.add(kind);
    } catch (error) {
      throw new Error(`SIMULATION_SEED=${seed} repeats this: ${error.message}`, { cause: error });
    }
  }
  return kinds;
}

it('keeps every promise through weeks of outages, flapping, new URLs, pauses, replays and repeated records', () => {
  const kinds = runAll(policy);
  if (seeds.length > 1)
    expect([...kinds]).toEqual(expect.arrayContaining(['paused_by_godwit', 'missed', 'replay_refused']));
});

it('repeats a run from its seed', () => {
  expect(JSON.stringify(simulate(7, policy))).toBe(JSON.stringify(simulate(7, policy)));
});

const healthWith = (changed) => ({
  foldHealth: (settings, health, fact) => policy.foldHealth({ ...settings, ...changed }, health, fact),
});

it.each([
  [
    'a ninth attempt',
    'R1',
    {
      retryWaitMs: (settings, ...rest) =>
        policy.retryWaitMs({ ...settings, scheduleMs: [...settings.scheduleMs, HOUR] }, ...rest),
    },
  ],
  ['a pause a day early', 'H5', healthWith({ pauseAfterMs: 96 * HOUR })],
  ['an email an hour', 'N1', healthWith({ noticeIntervalMs: HOUR })],
  [
    'retries that outlive a successful redelivery',
    'D4',
    {
      changesOf: (facts) =>
        policy.changesOf(
          facts.map((fact) => (fact.trigger === 'replay' ? { ...fact, kind: 'delivery_cancelled' } : fact)),
        ),
    },
  ],
  ['a quota day in another time zone', 'P9', { quotaDay: (at) => policy.quotaDay(at + 2 * HOUR) }],
])('catches %s, and names the seed', (_fault, rule, broken) => {
  expect(() => runAll({ ...policy, ...broken })).toThrow(new RegExp(`^SIMULATION_SEED=\\d+ repeats this: ${rule}`));
});
