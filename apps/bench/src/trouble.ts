import { Publishers } from './load/publishers.ts';
import { Tally } from './load/tally.ts';
import { batch, type Trouble } from './scenarios.ts';
import type { RunningGodwit } from './senders/godwit.sender.ts';
import { organizationId } from './senders/rest-api.ts';
import { settle, type Trial } from './trial.ts';
import { cameTrue, sleep } from './waiting.ts';

const OVER_WITHIN_MS = 300_000;

/** Gets the trouble ready. What it answers lets the trouble loose, and resolves when the window is over. */
export async function prepareTrouble(trial: Trial, trouble: Trouble, windowMs: number): Promise<() => Promise<void>> {
  const { running, scenario, fail, signal } = trial;
  if ('endpoints' in trouble) {
    trial.tally.spoil(trouble.endpoints, trouble.kind);
    return () => sleep(windowMs, signal);
  }

  const tally = new Tally({ ...batch, organizations: 1, firstOrganization: scenario.organizations });
  const [endpointId] = (await trial.addNeighbours(tally)).keys();
  const publishAll = async () => {
    using publishers = new Publishers(running, batch, tally, fail);
    await publishers.publishCount(trouble.events, signal);
  };
  const allArrived = async () => {
    if (!(await cameTrue(() => tally.owed === 0, OVER_WITHIN_MS, signal)))
      throw new Error(`${tally.owed} events of the ${trouble.kind} did not arrive.`);
  };
  if (trouble.kind === 'burst') return () => publishAll().then(allArrived);

  const { api } = running as RunningGodwit;
  const call = (method: string, path: string, body: object) =>
    api.call(method, `/v1/webhooks/${endpointId as string}${path}`, body, organizationId(scenario.organizations));
  const since = new Date().toISOString();
  await call('PATCH', '', { status: 'paused' });
  await publishAll();
  await settle(trial);
  await call('PATCH', '', { status: 'active' });
  return () => call('POST', '/replay', { since, include_missed: true }).then(allArrived);
}
