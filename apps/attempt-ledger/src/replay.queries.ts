import { topics, type AnswerOf, type questions, type RequestOf } from '@godwit/contracts';
import { epochMs, select } from '@godwit/postgres';
import { Injectable } from '@nestjs/common';
import { LogReader } from './log-reader.ts';
import { payloadOf } from './payloads.ts';

type Selection = typeof questions.selectForReplay;
type Payloads = typeof questions.readPayloads;

const PAYLOADS_PER_ANSWER = 500;
/** One more payload may pass it. */
const BYTES_PER_ANSWER = 2 * 1024 * 1024;

@Injectable()
export class ReplayQueries {
  constructor(private readonly reader: LogReader) {}

  select(request: RequestOf<Selection>): Promise<AnswerOf<Selection>> {
    const { organizationId, endpointId, since, until, includeMissed, limit, partition, attemptsOffset } = request;
    return this.reader.read(organizationId, async (db) => {
      const [stored] = await select<{ next: number }>(
        db,
        'SELECT next FROM ledger.offsets WHERE topic = $1 AND partition = $2',
        [topics.attempts.name, partition],
      );
      if ((stored?.next ?? 0) < attemptsOffset) return null;

      const order = `ORDER BY at, event_id LIMIT ${limit + 1}`;
      const kinds = (includeMissed ? ['NOT missed', 'missed'] : ['NOT missed']).map(
        (kind) => `(SELECT at, event_id FROM ledger.setbacks
          WHERE endpoint_id = $1 AND ${kind} AND (at, event_id) > ($2, $3) AND at <= $4 ${order})`,
      );
      // An event may have failed many times, so it can take several rounds to find enough different ones.
      const found = new Set<string>();
      let last = { at: Math.max(since, await this.reader.goneUntil(db, organizationId)), eventId: '' };
      while (found.size <= limit) {
        const rows = await select<typeof last>(
          db,
          `SELECT ${epochMs('at')} AS at, event_id AS "eventId" FROM (
             SELECT * FROM (${kinds.join(' UNION ALL ')}) merged ${order}) setback`,
          [endpointId, new Date(last.at), last.eventId, new Date(until)],
        );
        for (const row of rows) found.add((last = row).eventId);
        if (rows.length <= limit) break;
      }
      return { eventIds: [...found].slice(0, limit), capped: found.size > limit };
    });
  }

  payloads({ organizationId, eventIds }: RequestOf<Payloads>): Promise<AnswerOf<Payloads>> {
    return this.reader.read(organizationId, async (db) => {
      const rows = await select<{ eventType: string | null; body: string }>(
        db,
        `SELECT event_type AS "eventType", convert_from(body, 'UTF8') AS body FROM (
           SELECT *, sum(size) OVER (ORDER BY place) - size AS bytes_before
           FROM unnest($2::text[]) WITH ORDINALITY given (id, place)
           LEFT JOIN LATERAL (${payloadOf('$1::text', 'given.id', '$3')}) payload ON true,
           LATERAL (SELECT coalesce(octet_length(body), 0) AS size) sized) found
         WHERE bytes_before < ${BYTES_PER_ANSWER} ORDER BY place`,
        [
          organizationId,
          eventIds.slice(0, PAYLOADS_PER_ANSWER),
          new Date(await this.reader.goneUntil(db, organizationId)),
        ],
      );
      return rows.map(({ eventType, body }) => (eventType === null ? null : { eventType, body }));
    });
  }
}
