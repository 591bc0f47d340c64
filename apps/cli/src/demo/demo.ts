import { randomBytes } from 'node:crypto';
import { sleep } from '@godwit/runtime';
import type { OneMachine } from '../one-machine.ts';
import { demoCall, type DemoCall } from './demo-call.ts';
import { startDemoReceiver } from './demo-receiver.ts';

interface Attempt {
  attempt_number: number;
  status: string;
  response_status_code: number | null;
  attempted_at: string;
}

const ORGANIZATION = 'demo';
const DESCRIPTION = 'The receiver of godwit dev';
const EVENT = { organization_id: ORGANIZATION, type: 'invoice.paid', data: { invoice: 'inv_1', amount: 4200 } };

/** Ample for the first retry of the default schedule. */
const STORY_TIMEOUT_MS = 30_000;
const POLL_MS = 200;

/** Shows one event fail, retry and arrive, through the public API alone, and then what to try next. */
export async function playDemo(godwit: OneMachine): Promise<void> {
  const call = demoCall(godwit, ORGANIZATION);
  await call('PUT', `/v1/organizations/${ORGANIZATION}`, { name: 'Demo', owner_emails: ['owner@example.com'] });
  const endpointId = await replaceEndpoint(call);
  console.log(
    `Publishing an event for the organization "${ORGANIZATION}", whose endpoint is a receiver in this process.`,
  );
  await call('POST', '/v1/events', EVENT);

  const attemptsPath = `/v1/webhooks/${endpointId}/attempts`;
  const deadline = Date.now() + STORY_TIMEOUT_MS;
  let attempts: Attempt[] = [];
  while (!attempts.some(({ status }) => status === 'delivered') && Date.now() < deadline) {
    await sleep(POLL_MS);
    attempts = (await call<{ data: Attempt[] }>('GET', attemptsPath)).data;
  }
  console.log('\nThe attempt log:');
  for (const { attempted_at, attempt_number, status, response_status_code } of attempts.toReversed())
    console.log(`  ${attempted_at}  attempt ${attempt_number}  ${status}  ${response_status_code ?? 'no answer'}`);
  console.log(nextSteps(godwit, attemptsPath));
}

/** The receiver of an earlier run is gone, so its endpoint goes too. Those that the user added stay. */
async function replaceEndpoint(call: DemoCall): Promise<string> {
  const earlier = await call<{ data: { id: string; description?: string }[] }>('GET', '/v1/webhooks?limit=100');
  for (const { id, description } of earlier.data)
    if (description === DESCRIPTION) await call('DELETE', `/v1/webhooks/${id}`);
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  const endpoint = { url: await startDemoReceiver(secret), events: ['*'], description: DESCRIPTION, secret };
  return (await call<{ id: string }>('POST', '/v1/webhooks', endpoint)).id;
}

function nextSteps({ url, adminKey, adminKeyFile }: OneMachine, attemptsPath: string): string {
  const curl = (path: string) => `curl ${url}${path} -H "Authorization: Bearer $GODWIT_API_KEY"`;
  return `
Open the dashboard, where two sample customers have traffic, and an endpoint to recover:

  ${url}/dashboard${adminKeyFile ? `#token=${adminKey}` : ''}

Or try this in another terminal. The receiver goes on printing what arrives, and Ctrl-C stops everything.

  export GODWIT_API_KEY=${adminKeyFile ? adminKey : '"$GODWIT_ADMIN_KEY"'}

  ${curl('/v1/events')} \\
    -H 'Content-Type: application/json' \\
    -d '${JSON.stringify({ ...EVENT, data: { invoice: 'inv_2', amount: 990 } })}'

  ${curl(attemptsPath)} \\
    -H 'X-Organization-Id: ${ORGANIZATION}'
`;
}
