// The relay's own process. It takes only the calls that the benchmark makes, and trusts them.
import { randomBytes, randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import { Pool, type Dispatcher } from 'undici';
import { LOOPBACK } from '../loopback.ts';
import { signature } from '../signature.ts';

const CONNECTIONS_PER_ENDPOINT = 16;
const REQUEST_TIMEOUT_MS = 15_000;
const DATA_FIELD = Buffer.from(',"data":');

const endpointsOf = new Map<string, { pool: Pool; path: string; key: Buffer }[]>();

const ignore = (): void => undefined;
const ignoreAnswer: Dispatcher.DispatchHandler = {
  onRequestStart: ignore,
  onResponseStart: ignore,
  onResponseData: ignore,
  onResponseEnd: ignore,
  onResponseError: ignore,
};

createServer({ keepAliveTimeout: 0 }, (request, response) => {
  const chunks: Buffer[] = [];
  request.on('data', (chunk: Buffer) => chunks.push(chunk));
  request.on('end', () => {
    const [status, answer] = route(request, Buffer.concat(chunks));
    response.writeHead(status, { 'content-type': 'application/json', 'content-length': answer.length }).end(answer);
  });
}).listen(Number(process.argv[2]), LOOPBACK);

function route({ url, headers }: IncomingMessage, body: Buffer): [status: number, answer: string] {
  if (url === '/v1/events') return [202, `{"id":"${forward(body)}"}`];
  if (url === '/v1/webhooks') return [201, JSON.stringify(addEndpoint(String(headers['x-organization-id']), body))];
  return [200, '{}'];
}

function forward(published: Buffer): string {
  // `data` comes last, so only the fields before it are parsed, and the rest of the request goes on as it is.
  const dataAt = published.indexOf(DATA_FIELD);
  const event = JSON.parse(`${published.toString('utf8', 0, dataAt)}}`) as { organization_id: string; type: string };
  const id = randomUUID();
  const now = new Date();
  const timestamp = String(Math.floor(now.getTime() / 1000));
  const body = Buffer.concat([
    Buffer.from(`{"type":"${event.type}","timestamp":"${now.toISOString()}"`),
    published.subarray(dataAt),
  ]);
  for (const { pool, path, key } of endpointsOf.get(event.organization_id) ?? []) {
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': signature(key, id, timestamp, body),
    };
    pool.dispatch({ method: 'POST', path, headers, body }, ignoreAnswer);
  }
  return id;
}

function addEndpoint(organization: string, body: Buffer): { id: string; secret: string } {
  const url = new URL((JSON.parse(body.toString()) as { url: string }).url);
  const key = randomBytes(32);
  const pool = new Pool(url.origin, { connections: CONNECTIONS_PER_ENDPOINT, headersTimeout: REQUEST_TIMEOUT_MS });
  endpointsOf.set(organization, [...(endpointsOf.get(organization) ?? []), { pool, path: url.pathname, key }]);
  return { id: randomUUID(), secret: `whsec_${key.toString('base64')}` };
}
