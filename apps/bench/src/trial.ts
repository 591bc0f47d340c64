import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, type Certificate } from '@godwit/testing';
import { Publishers } from './load/publishers.ts';
import { Receivers } from './load/receivers.ts';
import { Tally, type Endpoint } from './load/tally.ts';
import { checkLog } from './log-check.ts';
import { untilQuiet } from './machine/cpu.ts';
import type { Scenario } from './scenarios.ts';
import { temporaryFolder } from './senders/godwit.sender.ts';
import type { RunningSender } from './senders/sender.ts';
import { forEachAtOnce } from './waiting.ts';

const ENDPOINTS_ADDED_AT_ONCE = 8;

/** A sender with a scenario's endpoints. */
export interface Trial<Running extends RunningSender = RunningSender> {
  running: Running;
  scenario: Scenario;
  tally: Tally;
  /** By the sender's ids. */
  endpoints: Map<string, Endpoint>;
  /** Serves and adds the endpoints of a second tally. */
  addNeighbours(tally: Tally): Promise<Map<string, Endpoint>>;
  fail: (error: unknown) => void;
  signal: AbortSignal;
}

type Start<Running> = (scenario: Scenario, signal: AbortSignal, authorityFile?: string) => Promise<Running>;

/** Starts a sender with the scenario's endpoints, has `load` use it, checks that nothing was lost, and stops it. */
export async function runTrial<Running extends RunningSender, Outcome>(
  sender: { start: Start<Running> },
  scenario: Scenario,
  interrupted: AbortSignal,
  load: (trial: Trial<Running>) => Promise<Outcome>,
): Promise<Outcome> {
  const fault = new AbortController();
  const fail = (error: unknown): void => fault.abort(error);
  const signal = AbortSignal.any([interrupted, fault.signal]);
  const served: Receivers[] = [];

  // Undone in reverse: the receivers keep their ports until the sender is gone, and can call on no one else.
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(() => served.forEach((receivers) => receivers.close()));
  const { certificate, authorityFile } = scenario.tls ? await issueCertificate(cleanUp) : {};
  const running = cleanUp.use(await sender.start(scenario, signal, authorityFile));
  cleanUp.defer(() => served.forEach((receivers) => receivers.hangUp()));
  const serve = (tally: Tally) => {
    const receivers = new Receivers(tally, { ...scenario, certificate }, fail);
    served.push(receivers);
    return addEndpoints(running, receivers);
  };

  try {
    const tally = new Tally(scenario);
    const endpoints = await serve(tally);
    const outcome = await load({ running, scenario, tally, endpoints, addNeighbours: serve, fail, signal });
    if (running.loggedEventIds && tally.keepsIds) await checkLog(running.loggedEventIds, endpoints, signal);
    signal.throwIfAborted();
    return outcome;
  } catch (error) {
    const output = running.process?.output;
    if (output && !interrupted.aborted) console.error(`The sender's last output:\n${output}`);
    throw error;
  }
}

/**
 * Publishes for as long as `lasting` takes, at a fixed pace or flat out. Answers the deliveries a second from the first
 * call to the last arrival, so that a queue which grows meanwhile gains a sender nothing.
 */
export async function applyLoad(
  { running, scenario, tally, fail, signal }: Trial,
  lasting: () => Promise<unknown>,
  eventsPerSecond?: number,
): Promise<number> {
  using publishers = new Publishers(running, scenario, tally, fail);
  const began = { atMs: performance.now(), delivered: tally.delivered };
  if (eventsPerSecond) publishers.startPaced(eventsPerSecond);
  else publishers.startFlatOut();
  await lasting();
  await publishers.drain(signal);
  return ((tally.delivered - began.delivered) * 1000) / (tally.lastArrivalMs - began.atMs);
}

/** Waits for the work that follows a delivery, such as writing the log. */
export function settle({ running, signal }: Trial): Promise<void> {
  return untilQuiet(() => running.tree(), signal);
}

async function addEndpoints(running: RunningSender, receivers: Receivers): Promise<Map<string, Endpoint>> {
  const endpoints = new Map<string, Endpoint>();
  await forEachAtOnce([...receivers.tally.endpoints.entries()], ENDPOINTS_ADDED_AT_ONCE, async ([index, endpoint]) => {
    const { id, secret } = await running.addEndpoint(endpoint.organization, await receivers.listen(index));
    receivers.trust(index, secret);
    endpoints.set(id, endpoint);
  });
  return endpoints;
}

async function issueCertificate(
  cleanUp: AsyncDisposableStack,
): Promise<{ certificate: Certificate; authorityFile: string }> {
  const authority = await createAuthority();
  const authorityFile = join(await temporaryFolder(cleanUp), 'authority.pem');
  await writeFile(authorityFile, authority.ca);
  return { certificate: await authority.issue(), authorityFile };
}
