import type { Topic } from '@godwit/contracts';
import type { Batch } from '@godwit/kafka';
import { changesOf, isEmpty, type Changes, type DeliveryKey, type SchedulerFact } from '@godwit/policy';
import { insertNew, rowSet, type Columns, type StoredOffsets } from '@godwit/postgres';
import type { EntityManager } from 'typeorm';
import { withoutRepeatedResends } from './resend.store.ts';

const key: Columns<DeliveryKey> = {
  endpoint_id: ['text', (row) => row.endpointId],
  event_id: ['text', (row) => row.eventId],
  replay_id: ['text', (row) => row.replayId ?? ''],
};
const SAME_KEY =
  '(waiting.endpoint_id, waiting.event_id, waiting.replay_id) = (given.endpoint_id, given.event_id, given.replay_id)';

/** Applies what no one has applied yet, and answers what the whole batch means. */
export async function applyBatch(offsets: StoredOffsets, batch: Batch<Topic<SchedulerFact>>): Promise<Changes> {
  const factsIn = (records: typeof batch.records) => records.flatMap(({ facts }) => facts);
  const changes = changesOf(factsIn(batch.records));
  if (isEmpty(changes)) await offsets.pass(batch);
  else {
    await offsets.apply(batch, async (db, records) => {
      await applyChanges(db, batch.partition, changesOf(await withoutRepeatedResends(db, factsIn(records))));
    });
  }
  return changes;
}

async function applyChanges(transaction: EntityManager, partition: number, changes: Changes): Promise<void> {
  const change = async <Row>(rows: Row[], columns: Columns<Row>, statement: (given: string) => string) => {
    if (rows.length === 0) return;
    const { sql, parameters } = rowSet(rows, columns);
    await transaction.query(statement(sql), parameters);
  };
  await insertNew(transaction, 'scheduler.deliveries', changes.added, {
    ...key,
    organization_id: ['text', (row) => row.organizationId],
    partition: ['int4', () => partition],
    event_type: ['text', (row) => row.eventType],
    attempt_number: ['int4', (row) => row.attemptNumber],
    due_at: ['timestamptz', (row) => row.dueAt],
    body: ['bytea', (row) => row.body],
  });
  await change(
    changes.failed,
    { ...key, attempt_number: ['int4', (row) => row.attemptNumber], due_at: ['timestamptz', (row) => row.dueAt] },
    (given) => `
        UPDATE scheduler.deliveries waiting
        SET attempt_number = given.attempt_number + 1, due_at = given.due_at, start_by = NULL
        FROM ${given} WHERE ${SAME_KEY} AND waiting.attempt_number = given.attempt_number`,
  );
  await change(
    changes.returned,
    { ...key, start_by: ['timestamptz', (row) => row.startBy] },
    (given) => `
        UPDATE scheduler.deliveries waiting SET start_by = NULL
        FROM ${given} WHERE ${SAME_KEY} AND waiting.start_by = given.start_by`,
  );
  await change(
    changes.ended,
    key,
    (given) => `DELETE FROM scheduler.deliveries waiting USING ${given} WHERE ${SAME_KEY}`,
  );
  await change(
    changes.deletedEndpoints,
    { endpoint_id: ['text', (id) => id] },
    (given) => `DELETE FROM scheduler.deliveries waiting USING ${given} WHERE waiting.endpoint_id = given.endpoint_id`,
  );
}
