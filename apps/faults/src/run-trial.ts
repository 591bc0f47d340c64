import { monitorEventLoopDelay } from 'node:perf_hooks';
import { describeError, readSettings, sleep } from '@godwit/runtime';
import { audit, type Row, type Verdict } from './audit.ts';
import { seeded } from './chance.ts';
import type { Fault, Sizes, Trial } from './fault.ts';
import type { Findings } from './findings.ts';
import { Install } from './install.ts';
import { EVENTS_PER_SECOND, Traffic, type Endpoint } from './traffic.ts';

const MOST_REPEATED_MS = 250;
/** Longer than the scheduler waits before it takes back a release that a crash has swallowed. */
const SETTLE_PATIENCE_MS = 45_000;
const SETTLE_POLL_MS = 500;

type Judged = Verdict & { name: string; hangs: boolean };

/** Starts an install and its traffic, injects the fault, lets everything settle, and audits every accepted event. */
export async function runTrial(
  fault: Fault,
  seed: number,
  sizes: Sizes,
  findings: Findings,
  cleanUp: AsyncDisposableStack,
): Promise<void> {
  const [chance, startedAt] = [seeded(seed), Date.now()];
  const install = await Install.start(fault.layout, cleanUp);
  let sound = false;
  cleanUp.defer(() => {
    if (!sound) console.error(install.output);
  });
  const stalls = monitorEventLoopDelay({ resolution: 50 });
  stalls.enable();
  try {
    const traffic = await Traffic.start(install, chance, cleanUp);
    const trial = { install, traffic, findings, chance, sizes };
    findings.note('s to start', (Date.now() - startedAt) / 1000);
    await fault.inject(trial);
    await traffic.flowing();
    await traffic.stop();
    await settle(trial);
    const verdicts = (await Promise.all(traffic.endpoints.map((endpoint) => judge(trial, endpoint)))).flat();
    reportCalls(trial);
    reportDeliveries(fault, trial, verdicts);
  } catch (error) {
    findings.broken.push(describeError(error));
  }
  stalls.disable();
  // The receivers stall with it, so seconds here mean that the machine was too busy for the other figures.
  findings.note('longest stall of the suite itself, in ms', stalls.max / 1e6);
  sound = findings.broken.length === 0;
}

/** Waits for as long as the work that is left keeps shrinking. The audit then finds what never got done. */
async function settle(trial: Trial): Promise<void> {
  let [least, shrunkAt] = [Infinity, Date.now()];
  while (least > 0 && Date.now() - shrunkAt < SETTLE_PATIENCE_MS) {
    await sleep(SETTLE_POLL_MS);
    const left = await workLeft(trial).catch(() => Infinity);
    if (left < least) [least, shrunkAt] = [left, Date.now()];
  }
  if (least > 0) trial.findings.broken.push('The receivers, the scheduler and the log did not all finish.');
}

async function workLeft({ traffic }: Trial): Promise<number> {
  let left = 0;
  for (const endpoint of traffic.endpoints) {
    const { id, organization, requests } = endpoint;
    left += acceptedFor(traffic, endpoint).filter(
      (each) => !requests.get(each)?.some(({ status }) => status === 200),
    ).length;
    const { backlog } = await organization.must('GET', `/v1/webhooks/${id}/stats`);
    const { due, scheduled } = backlog as Record<'due' | 'scheduled', { count: number }>;
    const pending = await organization.must('GET', `/v1/events?webhook_id=${id}&state=pending&limit=100`);
    left += due.count + scheduled.count + (pending.data as unknown[]).length;
  }
  const { services } = await (traffic.endpoints[0] as Endpoint).organization.must('GET', '/v1/status');
  return (services as { lag: number | null }[]).reduce((sum, { lag }) => sum + (lag ?? Infinity), left);
}

function acceptedFor({ publications }: Traffic, { organization }: Endpoint): string[] {
  return publications.flatMap((each) => (each.organization === organization ? (each.id ?? []) : []));
}

async function judge({ traffic, install }: Trial, endpoint: Endpoint): Promise<Judged[]> {
  const log = Map.groupBy((await endpoint.organization.attempts(endpoint)) as unknown as Row[], (row) => row.event_id);
  const hangMs = readSettings(install.settings).requestTimeoutMs;
  return acceptedFor(traffic, endpoint).map((id) => {
    const [requests, rows] = [endpoint.requests.get(id) ?? [], log.get(id) ?? []];
    const seen = requests.map(({ status }) => status ?? 'hang');
    const logged = rows.toReversed().map((row) => `${row.attempt_number} ${row.failure_reason ?? row.status}`);
    const name = `${id} (received: ${seen.join(', ')}; logged: ${logged.join(', ')})`;
    return { ...audit(requests, rows, traffic.handovers, hangMs), name, hangs: endpoint.hangs };
  });
}

function reportCalls({ traffic, findings }: Trial): void {
  const {
    202: accepted,
    503: refused,
    none,
    ...others
  } = Object.groupBy(traffic.publications, ({ status }): string => String(status ?? 'none'));
  findings.note('events accepted', accepted?.length ?? 0);
  findings.note('refused with 503', refused?.length ?? 0);
  findings.note('calls without an answer', none?.length ?? 0);
  findings.forbid('Statuses other than 202 and 503', Object.keys(others));
}

function reportDeliveries({ repeats }: Fault, { traffic, findings }: Trial, verdicts: Judged[]): void {
  const forbid = (name: string, test: (verdict: Judged) => boolean) =>
    findings.forbid(
      name,
      verdicts.filter(test).map((verdict) => verdict.name),
    );
  forbid('Lost', ({ lost }) => lost);
  forbid('Delivered, but not in the log', ({ lost, unlogged }) => unlogged && !lost);
  forbid('Not one row for each attempt', ({ miscounted }) => miscounted);
  forbid('An attempt was used up', ({ attemptUsedUp }) => attemptUsedUp);
  forbid('More than one retry chain', ({ forked, handover }) => forked && !(handover && repeats === 'in flight'));
  forbid('Repeated without cause', (verdict) => verdict.repeats > 0 && !(verdict.handover && repeats !== 'none'));

  const count = (test: (verdict: Judged) => boolean) =>
    verdicts.filter(test).reduce((sum, each) => sum + each.repeats, 0);
  findings.note('deliveries lost', verdicts.filter(({ lost }) => lost).length);
  findings.note(
    'repeats',
    count(({ hangs }) => !hangs),
  );
  findings.note(
    'repeats at the hanging receiver',
    count(({ hangs }) => hangs),
  );
  if (traffic.handovers.length === 0) return;
  const repeatedMs = traffic.handovers.map(
    (period) => (count(({ hangs, handover }) => !hangs && handover === period) * 1000) / EVENTS_PER_SECOND,
  );
  findings.note('ms of traffic repeated, by handover', repeatedMs.join(' '));
  if (repeats === 'after a crash')
    findings.limit('ms of traffic repeated, at worst', Math.max(...repeatedMs), MOST_REPEATED_MS);
}
