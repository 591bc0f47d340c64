import { randomInt } from 'node:crypto';
import { Loop } from '@godwit/runtime';
import type { OneMachine } from '../one-machine.ts';
import { demoCall, type DemoCall } from './demo-call.ts';
import { sampleCustomers, sampleTypes, type SampleCustomer } from './sample-customers.ts';
import { startSampleReceiver } from './sample-receiver.ts';

const FIRST_EVENTS = 30;
const INTERVAL_MS = 2000;

/** Gives the dashboard something to show: endpoints that are healthy, flaky, failing and paused, and a trickle of events. */
export async function startSampleTraffic(godwit: OneMachine): Promise<Loop> {
  const call = demoCall(godwit, '');
  for (const [name, { description, data }] of Object.entries(sampleTypes))
    await call('PUT', `/v1/event-types/${name}`, { description, example: data() });
  const origin = await startSampleReceiver();
  const pauses: (() => Promise<unknown>)[] = [];
  for (const customer of sampleCustomers)
    pauses.push(...(await setUp(demoCall(godwit, customer.id), customer, origin)));
  await publish(call, FIRST_EVENTS);

  let round = 0;
  return new Loop('Publishing sample events', async () => {
    // After the first round, so that the pause comes when something has failed.
    if (round++ > 0) for (const pause of pauses.splice(0)) await pause();
    await publish(call, randomInt(1, 7));
    return INTERVAL_MS;
  });
}

/** Endpoints of an earlier run keep their history, and get the new receiver's address. Answers the pauses to come. */
async function setUp(call: DemoCall, { id, name, endpoints }: SampleCustomer, origin: string) {
  // Without owners, their failures send no email into the terminal.
  await call('PUT', `/v1/organizations/${id}`, { name });
  const earlier = await call<{ data: { id: string; description?: string }[] }>('GET', '/v1/webhooks?limit=100');
  const pauses = [];
  for (const { description, path, events, paused } of endpoints) {
    const fields = { url: origin + path, description, events };
    const known = earlier.data.find((endpoint) => endpoint.description === description);
    const endpoint = await (known
      ? call<{ id: string }>('PATCH', `/v1/webhooks/${known.id}`, fields)
      : call<{ id: string }>('POST', '/v1/webhooks', fields));
    if (paused) pauses.push(() => call('PATCH', `/v1/webhooks/${endpoint.id}`, { status: 'paused' }));
  }
  return pauses;
}

async function publish(call: DemoCall, count: number): Promise<void> {
  const choices = sampleCustomers.flatMap(({ id }) =>
    Object.entries(sampleTypes).map(([type, { data }]) => ({ organization_id: id, type, data: data() })),
  );
  await call('POST', '/v1/events/batch', {
    events: Array.from({ length: count }, () => choices[randomInt(choices.length)]),
  });
}
