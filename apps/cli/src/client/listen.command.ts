import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { listenError } from '@godwit/runtime/startup-error';
import { Webhook } from 'standardwebhooks';
import { printable } from '../terminal-text.ts';
import { startVerifyingReceiver, type Arrival } from '../verifying-receiver.ts';
import { Api } from './api.ts';
import { connectToOrganization } from './connect.ts';
import { EXIT, Failure, messageOf } from './failure.ts';
import { coloured, note, printJson, shortTime } from './output.ts';
import type { ClientOptions } from './run-client.ts';
import type { Endpoint } from './webhooks.command.ts';

const DESCRIPTION = 'The receiver of godwit listen';
const CLEAN_UP_MS = 10_000;
const LOOPBACK_HOST = /^(localhost|127\.[\d.]+|\[::1\])$/;

interface Options extends ClientOptions {
  secret?: string;
  events?: string[];
  port: number;
  answer: number;
}

export async function listen(options: Options): Promise<void> {
  const { port, answer, signal, json } = options;
  const secret = options.secret?.trim() ?? `whsec_${randomBytes(32).toString('base64')}`;
  const onArrival = (arrival: Arrival) => {
    print(arrival, json);
    return answer;
  };
  using receiver = await startVerifyingReceiver(verifierOf(secret), port, onArrival).catch((error: unknown) => {
    throw new Failure(messageOf(listenError(error, '127.0.0.1', port, '--port')), EXIT.usage);
  });

  await using onStop = new AsyncDisposableStack();
  if (options.secret === undefined) await addEndpoint(options, receiver.url, secret, onStop);
  note(`Listening at ${receiver.url}. Ctrl-C stops.`);
  if (!signal.aborted) await once(signal, 'abort');
}

function verifierOf(secret: string): Webhook {
  try {
    return new Webhook(secret);
  } catch {
    throw new Failure('The secret must be whsec_ and base64, as it was shown when the endpoint was made.', EXIT.usage);
  }
}

async function addEndpoint(options: Options, url: string, secret: string, onStop: AsyncDisposableStack): Promise<void> {
  const api = await connectToOrganization(options);
  if (!LOOPBACK_HOST.test(new URL(api.target().url).hostname))
    throw new Failure(
      `That Godwit cannot reach ${url}: make an endpoint that leads here, and give --secret.`,
      EXIT.usage,
    );

  // This process holds the port, so any endpoint that a listener made for it is left over, or its own.
  const removeEndpoints = async (through: Api) => {
    for (const { id, description } of await through.rows<Endpoint>('/v1/webhooks', { url }, Infinity))
      if (description === DESCRIPTION) await through.call('DELETE', `/v1/webhooks/${id}`);
  };
  await removeEndpoints(api);
  onStop.defer(() =>
    removeEndpoints(new Api(api.target, AbortSignal.timeout(CLEAN_UP_MS), api.organization)).catch((error: unknown) => {
      note(`${messageOf(error)} The endpoint stays until "godwit listen" next uses this port.`);
    }),
  );
  const body = { url, events: options.events ?? ['*'], description: DESCRIPTION, secret };
  const { id, events } = await api.call<Endpoint>('POST', '/v1/webhooks', { body });
  note(`Made the endpoint ${id} for ${events.join(', ')}. It is deleted when this stops.`);
}

function print({ id, body, isTest, problem }: Arrival, json: boolean | undefined): void {
  const time = new Date().toISOString();
  const verified = problem === undefined;
  if (json) {
    printJson({ received_at: time, id, verified, test: isTest, ...(verified ? { body } : { problem }) });
    return;
  }
  const what = `${printable(id ?? '-')}${isTest ? ' (a test)' : ''}`;
  console.log([shortTime(time), coloured(verified ? 'verified' : 'refused'), what].join('  '));
  console.log(`  ${printable(problem ?? body)}`);
}
