import assert from 'node:assert/strict';
import { topics } from '@godwit/contracts';
import { FactWriter, type Cluster } from '@godwit/kafka';
import { eventually, type Receiver, type TestGodwit } from '@godwit/testing';

export const SECRET = `whsec_${Buffer.from('the secret of the sample data').toString('base64')}`;

const EVENT = { timestamp: '2020-02-02T02:02:02Z', data: { name: 'Zoë', amount: 42.1 } };
/** Their rows last only a moment. */
const PASSING_TABLES = ['gateway.outbox', 'gateway.open_rounds', 'ledger.new_tallies'];

/** Gives an organization endpoints in every state, and answers what the API says once nothing is under way. */
export async function settle(godwit: TestGodwit, receiver: Receiver, cluster: Cluster) {
  const { api } = godwit;
  const org = await api.newOrganization({ owner_emails: ['owner@example.com'] }, 'settled');
  const { key } = await api.must('POST', '/v1/organizations/settled/keys', {});
  await api.must('POST', '/v1/organizations/settled/portal', {});
  await api.call('POST', '/v1/publisher-keys', {}, { 'idempotency-key': 'sample' });
  const add = (name: string, fields = {}) =>
    org.addEndpoint(receiver.url(`/${name}`), { secret: SECRET, events: [`${name}.*`], ...fields });
  const publish = (name: string, fields = {}) => org.publish({ ...EVENT, type: `${name}.happened`, ...fields });
  const logged = (endpoint: { id: string }, count: number) =>
    eventually(async () => assert.equal((await org.attempts(endpoint)).length, count));

  const healthy = await add('healthy', { headers: { 'x-team': 'billing' }, description: 'Always answers' });
  await org.must('POST', `/v1/webhooks/${healthy.id}/rotate-secret`, {});
  await org.must('POST', `/v1/webhooks/${healthy.id}/test`, {});
  await publish('healthy', { id: 'chosen-id' });
  await publish('unmatched');
  await logged(healthy, 1);
  await eventually(() => org.must('POST', `/v1/webhooks/${healthy.id}/events/chosen-id/resend`, {}));
  await logged(healthy, 2);

  const limited = await add('limited', { rate_limit: 1 });
  await org.publishMany(5, { ...EVENT, type: 'limited.happened' });

  for (const path of ['/failing', '/broken', '/deleted']) receiver.answer(path, 500);
  const [failing, replayed, deleted] = [await add('failing'), await add('broken'), await add('deleted')];
  const [waiting, cancelled] = [await publish('failing'), await publish('deleted'), await publish('broken')];
  await Promise.all([logged(failing, 1), logged(replayed, 1), logged(deleted, 1), logged(limited, 5)]);
  await org.must('DELETE', `/v1/webhooks/${deleted.id}`);
  await org.must('PATCH', `/v1/webhooks/${replayed.id}`, { url: receiver.url('/mended') });
  await org.must('POST', `/v1/webhooks/${replayed.id}/replay`, {});
  const [replay] = await org.finishedReplays(replayed);

  const paused = await add('paused');
  await org.must('PATCH', `/v1/webhooks/${paused.id}`, { status: 'paused' });
  const missed = await publish('paused');

  await (await api.newOrganization({}, 'erased')).addEndpoint(receiver.url('/erased'));
  await api.must('DELETE', '/v1/organizations/erased');

  // These take a race, or the whole retention period, to happen.
  const writer = new FactWriter(cluster, topics.attempts);
  const fields = { organizationId: org.id, at: Date.now() };
  const source = { attemptNumber: 2, sourceOffset: 0, sourceIndex: 0, window: 1, release: Date.now() };
  const [eventType, body] = ['paused.happened', Buffer.from('{}')];
  await writer.appendAll([
    { kind: 'delivery_expired', ...fields, endpointId: paused.id, eventId: missed, eventType, body },
    { kind: 'delivery_cancelled', ...fields, ...source, endpointId: deleted.id, eventId: cancelled },
  ]);
  writer.close();
  const replays = new FactWriter(cluster, topics.replays);
  await replays.append({
    kind: 'replay_stopped',
    organizationId: org.id,
    endpointId: replayed.id,
    replayId: replay?.id as string,
  });
  replays.close();

  await eventually(async () => assert.equal((await org.all('/v1/events', { state: 'missed' })).length, 1));
  const answers: Record<string, unknown> = {};
  const ofEndpoints = [healthy, limited, replayed, paused].map(({ id }) => `/v1/webhooks/${id}`);
  for (const path of [
    ...ofEndpoints.flatMap((path) => [path, `${path}/attempts`, `${path}/replays`, `${path}/health`]),
    ...['chosen-id', cancelled, missed].map((id) => `/v1/events/${id}`),
    '/v1/events?state=unmatched',
  ]) {
    // Cursors and the day's quota depend on when they are asked for.
    const { next_cursor, prev_cursor, refresh_cursor, quota, ...answer } = await org.must('GET', path);
    answers[path] = answer;
  }
  return { key: key as string, answers, owed: [`/failing ${waiting}`] };
}

/** Kills the install with work under way in every service. Answers the deliveries that it still owes. */
export async function crashMidway(godwit: TestGodwit, receiver: Receiver): Promise<string[]> {
  const org = await godwit.api.newOrganization({}, 'interrupted');
  const endpoint = await org.addEndpoint(receiver.url('/interrupted'), { secret: SECRET });
  await godwit.api.must('PUT', '/v1/event-types/healthy.happened', { description: 'It did', example: EVENT.data });
  await godwit.sql(`
    CREATE FUNCTION public.hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); RETURN OLD; END';
    ${PASSING_TABLES.map((table) => `CREATE TRIGGER hold BEFORE DELETE ON ${table} FOR EACH ROW EXECUTE FUNCTION public.hold()`).join(';')}`);

  receiver.answer('/interrupted', (_request, _response, nth) => (nth === 1 ? 500 : 'hang'));
  const replayed = await org.publish(EVENT);
  await eventually(async () => assert.equal((await org.attempts(endpoint)).length, 1));
  await org.must('POST', `/v1/webhooks/${endpoint.id}/replay`, {});
  await eventually(() => assert.equal(receiver.requestsTo('/interrupted').length, 2));

  const unanswered = Promise.allSettled([
    org.publish({ ...EVENT, id: 'only-claimed' }),
    org.must('PATCH', `/v1/webhooks/${endpoint.id}`, { description: 'Changed at the last moment' }),
  ]);
  await eventually(async () => {
    for (const table of PASSING_TABLES) assert.ok((await godwit.sql(`SELECT FROM ${table}`)).length > 0, table);
  });
  await godwit.kill();
  await unanswered;
  await godwit.sql(`
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'godwit %';
    DROP FUNCTION public.hold CASCADE`);
  return [`/interrupted ${replayed}`];
}
