import { randomBytes } from 'node:crypto';
import { sleep, StartupError } from '@godwit/runtime';
import type { OneMachine } from '../one-machine.ts';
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
  await call(godwit, 'PUT', `/v1/organizations/${ORGANIZATION}`, { name: 'Demo', owner_emails: ['owner@example.com'] });
  const endpointId = await replaceEndpoint(godwit);
  console.log(
    `Publishing an event for the organization "${ORGANIZATION}", whose endpoint is a receiver in this process.`,
  );
  await call(godwit, 'POST', '/v1/events', EVENT);

  const attemptsPath = `/v1/webhooks/${endpointId}/attempts`;
  const deadline = Date.now() + STORY_TIMEOUT_MS;
  let attempts: Attempt[] = [];
  while (!attempts.some(({ status }) => status === 'delivered') && Date.now() < deadline) {
    await sleep(POLL_MS);
    attempts = (await call<{ data: Attempt[] }>(godwit, 'GET', attemptsPath)).data;
  }
  console.log('\nThe attempt log:');
  for (const { attempted_at, attempt_number, status, response_status_code } of attempts.toReversed())
    console.log(`  ${attempted_at}  attempt ${attempt_number}  ${status}  ${response_status_code ?? 'no answer'}`);
  console.log(nextSteps(godwit, attemptsPath));
}

/** The receiver of an earlier run is gone, so its endpoint goes too. Those that the user added stay. */
async function replaceEndpoint(godwit: OneMachine): Promise<string> {
  const earlier = await call<{ data: { id: string; description?: string }[] }>(godwit, 'GET', '/v1/webhooks?limit=100');
  for (const { id, description } of earlier.data)
    if (description === DESCRIPTION) await call(godwit, 'DELETE', `/v1/webhooks/${id}`);
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  const endpoint = { url: await startDemoReceiver(secret), events: ['*'], description: DESCRIPTION, secret };
  return (await call<{ id: string }>(godwit, 'POST', '/v1/webhooks', endpoint)).id;
}

function nextSteps({ url, adminKey, adminKeyFile }: OneMachine, attemptsPath: string): string {
  const curl = (path: string) => `curl ${url}${path} -H "Authorization: Bearer $GODWIT_API_KEY"`;
  return `
Try this in another terminal. The receiver goes on printing what arrives, and Ctrl-C stops everything.

  export GODWIT_API_KEY=${adminKeyFile ? adminKey : '"$GODWIT_ADMIN_KEY"'}

  ${curl('/v1/events')} \\
    -H 'Content-Type: application/json' \\
    -d '${JSON.stringify({ ...EVENT, data: { invoice: 'inv_2', amount: 990 } })}'

  ${curl(attemptsPath)} \\
    -H 'X-Organization-Id: ${ORGANIZATION}'
`;
}

async function call<Answer>(
  { url, adminKey }: OneMachine,
  method: string,
  path: string,
  body?: object,
): Promise<Answer> {
  const response = await fetch(url + path, {
    method,
    headers: {
      authorization: `Bearer ${adminKey}`,
      ...(path.startsWith('/v1/webhooks') && { 'x-organization-id': ORGANIZATION }),
      ...(body && { 'content-type': 'application/json' }),
    },
    body: JSON.stringify(body),
  });
  if (!response.ok)
    throw new StartupError(`The demo's ${method} ${path} got a ${response.status}: ${await response.text()}`);
  return (response.status === 204 ? undefined : await response.json()) as Answer;
}
