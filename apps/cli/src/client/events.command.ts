import { connectToOrganization, endpointPath, pathOf } from './connect.ts';
import { printOne, shortTime, Table } from './output.ts';
import { printList, type LogOptions } from './print-list.ts';
import type { ClientOptions } from './run-client.ts';

interface Event {
  id: string;
  type: string;
  accepted_at: string | null;
  states: string[];
  deliveries: { webhook_id: string; state: string }[];
}

interface Filter extends ClientOptions, LogOptions {
  type?: string;
  state?: string;
  endpoint?: string;
}

export async function list(options: Filter): Promise<void> {
  const api = await connectToOrganization(options);
  const { type, state, endpoint, since, until, limit, json } = options;
  const table = new Table<Event>(
    {
      ACCEPTED: (event) => shortTime(event.accepted_at),
      ID: (event) => event.id,
      STATE: (event) => event.states.join(),
      TYPE: (event) => event.type,
    },
    json,
  );
  const query = { type, state, webhook_id: endpoint, after: since, before: until };
  await printList(api.pages<Event>('/v1/events', query, limit), table, 'events');
}

export async function show(options: ClientOptions, id: string): Promise<void> {
  const api = await connectToOrganization(options);
  const event = await api.get<Event & { body: string }>(pathOf('/v1/events', id));
  const fields = {
    Event: event.id,
    Type: event.type,
    Accepted: event.accepted_at,
    State: event.states.join(', '),
    Body: event.body,
  };
  printOne(event, fields, options.json);
  if (options.json || event.deliveries.length === 0) return;
  console.log();
  new Table<Event['deliveries'][number]>({
    ENDPOINT: (delivery) => delivery.webhook_id,
    STATE: (delivery) => delivery.state,
  }).print(event.deliveries);
}

export async function resend(options: ClientOptions, id: string, endpoint: string | undefined): Promise<void> {
  const api = await connectToOrganization(options);
  await api.call('POST', `${pathOf(`${await endpointPath(api, endpoint)}/events`, id)}/resend`);
  printOne({ id, queued: true }, { Queued: id }, options.json);
}
