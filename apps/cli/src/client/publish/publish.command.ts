import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Refusal } from '../api.ts';
import { connect, connectToOrganization } from '../connect.ts';
import { EXIT, Failure, messageOf } from '../failure.ts';
import { printOne } from '../output.ts';
import type { ClientOptions } from '../run-client.ts';
import { publishLines } from './publish-lines.ts';

interface Options extends ClientOptions {
  type?: string;
  data?: string;
  id?: string;
  timestamp?: string;
  idempotencyKey?: string;
  fromLine?: number;
}

export async function publish(options: Options, file: string | undefined): Promise<void> {
  // A new key for each run: to publish the same content again on purpose must not be taken for a repeat.
  const { type, data, id, timestamp, fromLine = 1, idempotencyKey = randomBytes(10).toString('hex') } = options;
  const usage = new Failure(
    'Give either a file or pipe of JSON lines, or --type and --data for one event.',
    EXIT.usage,
  );
  if ((type ?? data ?? id ?? timestamp) === undefined) {
    if (file === undefined && process.stdin.isTTY) throw usage;
    return publishLines(connect(options), file === '-' ? undefined : file, { ...options, idempotencyKey, fromLine });
  }
  if (file !== undefined || type === undefined || data === undefined) throw usage;
  return publishOne(options, readData(data), idempotencyKey);
}

async function publishOne(options: Options, data: string, key: string): Promise<void> {
  const api = await connectToOrganization(options);
  if (!api.organization) throw new Failure('Name the organization with --org.', EXIT.usage);
  const { type, id, timestamp } = options;
  const fields = JSON.stringify({ organization_id: api.organization, type, id, timestamp });
  const request = { body: `${fields.slice(0, -1)},"data":${data}}`, headers: { 'idempotency-key': key } };
  try {
    const answer = await api.patiently(() => api.call<{ id?: string } | null>('POST', '/v1/events', request));
    if (!answer?.id) throw new Failure('The answer has no id: check GODWIT_URL.');
    printOne(answer, { Published: answer.id }, options.json);
  } catch (error) {
    if (!(error instanceof Failure) || (error instanceof Refusal && error.status < 500)) throw error;
    throw new Failure(error.message, error.exitCode, [
      `The event may have been published. To be sure of it, once, repeat the command with --idempotency-key ${key}`,
    ]);
  }
}

/** Checked, but sent as it was written. */
function readData(given: string): string {
  try {
    const isFile = given.startsWith('@');
    const text = isFile ? new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(given.slice(1))) : given;
    JSON.parse(text);
    return text;
  } catch (error) {
    throw new Failure(`--data must be JSON, or @ and the name of a file of JSON: ${messageOf(error)}`, EXIT.usage);
  }
}
