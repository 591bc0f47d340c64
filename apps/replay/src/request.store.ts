import type { questions, ReplayProgress, RequestOf } from '@godwit/contracts';
import { quotaDay } from '@godwit/policy';
import { epochMs, insertNew, Parameters, select, takeTurn } from '@godwit/postgres';
import { SETTINGS, type Settings } from '@godwit/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** Replays as the API sees them: asked for, counted against the quota, and listed. */
@Injectable()
export class RequestStore {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
  ) {}

  /** Answers false, and stores nothing, if the day's quota is used up. The quota's row makes replicas take turns. */
  add(request: RequestOf<typeof questions.requestReplay>, partition: number, attemptsOffset: number): Promise<boolean> {
    return this.dataSource.transaction(async (transaction) => {
      // The gateway may have given up on an earlier try, which can even be under way still.
      await takeTurn(transaction, `replay ${request.replayId}`);
      const stored = await select(transaction, 'SELECT FROM replay.replays WHERE id = $1', [request.replayId]);
      if (stored.length > 0) return true;
      const counted = await select(
        transaction,
        `INSERT INTO replay.quotas AS quota VALUES ($1, $2, 1)
         ON CONFLICT (organization_id, day) DO UPDATE SET used = quota.used + 1 WHERE quota.used < $3 RETURNING used`,
        [request.organizationId, new Date(quotaDay(request.requestedAt).startsAt), this.settings.replayQuota],
      );
      if (counted.length === 0) return false;
      await insertNew(transaction, 'replay.replays', [request], {
        id: ['text', (row) => row.replayId],
        organization_id: ['text', (row) => row.organizationId],
        endpoint_id: ['text', (row) => row.endpointId],
        partition: ['int4', () => partition],
        requested_at: ['timestamptz', (row) => row.requestedAt],
        since: ['timestamptz', (row) => row.since],
        until: ['timestamptz', (row) => row.until],
        include_missed: ['bool', (row) => row.includeMissed],
        attempts_offset: ['int8', () => attemptsOffset],
        state: ['text', (row) => (row.paused ? 'stopped' : 'queued')],
        stop_reason: ['text', (row) => (row.paused ? 'requested_while_paused' : null)],
        changed_at: ['timestamptz', (row) => row.requestedAt],
      });
      return true;
    });
  }

  list({ endpointId, order, beyond, limit }: RequestOf<typeof questions.listReplays>): Promise<ReplayProgress[]> {
    const parameters = new Parameters();
    const conditions = [`endpoint_id = ${parameters.add(endpointId)}`];
    if (beyond) {
      const place = `(${parameters.time(beyond.requestedAt)}, ${parameters.add(beyond.replayId)})`;
      conditions.push(`(requested_at, id) ${order === 'asc' ? '>' : '<'} ${place}`);
    }
    return select(
      this.dataSource.manager,
      `SELECT id AS "replayId", ${epochMs('requested_at')} AS "requestedAt", ${epochMs('since')} AS since,
         ${epochMs('until')} AS until, include_missed AS "includeMissed", state, stop_reason AS "stopReason",
         CASE WHEN state IN ('completed', 'stopped') THEN ${epochMs('changed_at')} END AS "finishedAt",
         capped, selected, delivered, failed, skipped
       FROM replay.replays WHERE ${conditions.join(' AND ')}
       ORDER BY requested_at ${order}, id ${order} LIMIT ${parameters.add(limit)}`,
      parameters.values,
    );
  }

  async quotaUsed(organizationId: string, at: number): Promise<number> {
    const [quota] = await select<{ used: number }>(
      this.dataSource.manager,
      'SELECT used FROM replay.quotas WHERE organization_id = $1 AND day = $2',
      [organizationId, new Date(quotaDay(at).startsAt)],
    );
    return quota?.used ?? 0;
  }
}
