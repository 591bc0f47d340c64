import { questions } from '@godwit/contracts';
import { Asker, gauge, log, Loop, SETTINGS, within, type Settings } from '@godwit/runtime';
import { Inject, Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Mailer } from './mailer.ts';
import { noticeEmail } from './notice-email.ts';
import { finish, forgetFinished, lockNextDue, oldestUnsentAt, postpone, type QueuedNotice } from './notice.store.ts';

const HOUR_MS = 3_600_000;
const SENDERS = 3;
const POLL_MS = 3000;
const LONGEST_OUTAGE_WAIT_MS = 30_000;
const LONGEST_REFUSAL_WAIT_MS = HOUR_MS / 4;
/** About five days of tries. */
const MOST_REFUSALS = 500;
const STOP_PATIENCE_MS = 5000;
const KEEP_ALIVE_MS = 2000;

/** Sends queued notices. A notice stays locked while it is sent, so replicas share the work and a crash frees it. */
@Injectable()
export class NoticeSender implements BeforeApplicationShutdown {
  private readonly senders = Array.from(
    { length: SENDERS },
    () => new Loop('Sending email', () => this.sendNext(), LONGEST_OUTAGE_WAIT_MS),
  );
  private readonly sweeper = new Loop('Forgetting old notices', async () => {
    // Longer than Kafka keeps the attempts from which a notice could be decided again.
    await forgetFinished(this.dataSource.manager, Date.now() - this.settings.retentionMs - 48 * HOUR_MS);
    return HOUR_MS;
  });

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly dataSource: DataSource,
    private readonly asker: Asker,
    private readonly mailer: Mailer,
  ) {
    gauge('godwit_oldest_unsent_notice_seconds', 'How long the oldest email to owners has waited', async () => {
      const at = await oldestUnsentAt(dataSource.manager);
      return at === null ? 0 : (Date.now() - at) / 1000;
    });
  }

  wake(): void {
    for (const sender of this.senders) sender.wake();
  }

  async beforeApplicationShutdown(): Promise<void> {
    const stopped = Promise.all([...this.senders, this.sweeper].map((loop) => loop.stop()));
    await within(STOP_PATIENCE_MS, stopped).catch(() => log.warn('An email is still under way, and may be sent again'));
  }

  private async sendNext(): Promise<number> {
    let fault: { error: unknown } | undefined;
    const restMs = await this.dataSource.transaction(async (transaction) => {
      const notice = await lockNextDue(transaction);
      if (!notice) return POLL_MS;
      await this.send(transaction, notice).catch(async (error: unknown) => {
        fault = { error };
        // To the back of the queue, in case it is this message that the server cannot cope with.
        await postpone(transaction, notice, 0);
      });
      return 0;
    });
    if (fault) throw fault.error;
    return restMs;
  }

  private async send(transaction: EntityManager, notice: QueuedNotice): Promise<void> {
    const { organizationId, endpointId, settled, refusals } = notice;
    const endpoint = await this.asker.ask(questions.describeEndpoint, { organizationId, endpointId });
    const waiting = [...new Set(endpoint?.ownerEmails)].filter((address) => !settled.includes(address));
    if (!endpoint || waiting.length === 0) return finish(transaction, notice);

    const email = noticeEmail(this.settings, notice, endpoint);
    const id = `${endpointId}.${notice.type}.${notice.at}`;
    const refused = await keptAlive(transaction, this.mailer.send({ ...email, id }, waiting));
    const again = refused.filter(({ permanent }) => !permanent && refusals < MOST_REFUSALS);
    for (const refusal of refused) {
      const sequel = again.includes(refusal) ? 'it will be tried again' : 'it is given up';
      log.warn({ organizationId, endpointId, answer: refusal.answer }, `The mail server refused a notice; ${sequel}`);
    }
    if (again.length === 0) return finish(transaction, notice);

    const done = waiting.filter((address) => !again.some((refusal) => refusal.address === address));
    const waitMs = Math.min(1000 * 2 ** refusals, LONGEST_REFUSAL_WAIT_MS);
    await postpone(transaction, { ...notice, settled: [...settled, ...done], refusals: refusals + 1 }, waitMs);
  }
}

/** Both ends drop a silent transaction sooner than a slow mail server may answer, and the email would then be repeated. */
function keptAlive<T>(transaction: EntityManager, work: Promise<T>): Promise<T> {
  const pings = new Loop('Holding a notice', () => transaction.query('SELECT 1').then(() => KEEP_ALIVE_MS));
  return work.finally(() => pings.stop());
}
