import { inboxTopic, topics } from '@godwit/contracts';
import { RawWriter } from '@godwit/kafka';
import { readSettings, sleep } from '@godwit/runtime';
import { eventually } from '@godwit/testing';
import type { Fault } from '../fault.ts';
import type { Publication } from '../traffic.ts';

const DATABASE_AWAY_MS = 60_000;
const AWAY_MS = 15_000;
/** For the events of the last moments to arrive, and their first retries. */
const ARRIVAL_MS = 5000;

const described = ({ id, status }: Publication) => id ?? `an answer of ${status ?? 'nothing'}`;

export const postgresAway: Fault = {
  layout: { brokers: 1 },
  repeats: 'none',
  async inject({ install, traffic, findings }) {
    await sleep(3000);
    await install.postgres.kill();
    const calls = await traffic.during(() => sleep(DATABASE_AWAY_MS - ARRIVAL_MS));
    await sleep(ARRIVAL_MS);
    const [own, generated] = [calls.filter(({ ownId }) => ownId), calls.filter(({ ownId }) => !ownId)];
    findings.note('first attempts meanwhile', generated.length);
    findings.forbid('Own ids that got no 503', own.filter(({ status }) => status !== 503).map(described));
    findings.forbid(
      'Not sent meanwhile',
      generated.filter((each) => traffic.latencyMs(each) === undefined).map(described),
    );
    await install.postgres.start();
    await install.processOf('gateway').becomesReady();
  },
};

export const ledgerStopped: Fault = {
  layout: { brokers: 1, apart: ['attempt-ledger'] },
  repeats: 'none',
  async inject({ install, traffic, findings }) {
    const ledger = install.processOf('attempt-ledger');
    await ledger.stop();
    const calls = await traffic.during(() => sleep(AWAY_MS));
    await sleep(ARRIVAL_MS);
    const requestsOf = ({ id = '' }: Publication) =>
      traffic.endpoints.flatMap(({ hangs, requests }) => (hangs ? [] : (requests.get(id) ?? [])));
    const stalled = calls.filter((call) => requestsOf(call).length < (requestsOf(call)[0]?.status === 200 ? 1 : 2));
    findings.note('retried meanwhile', calls.filter((call) => requestsOf(call).length > 1).length);
    findings.forbid('Not sent or not retried meanwhile', stalled.map(described));
    await ledger.start();
  },
};

/** N5. The notifier also crashes while the notice waits. */
export const smtpAway: Fault = {
  layout: { brokers: 1, apart: ['notifier'] },
  repeats: 'none',
  async inject({ install, traffic, findings }) {
    const { mail, api } = install;
    const owner = 'owner@example.com';
    await mail.close();
    const organization = await api.newOrganization({ owner_emails: [owner] });
    traffic.receiver.answer('/failing', 500);
    await organization.addEndpoint(traffic.receiver.url('/failing'));
    await organization.publish();
    await sleep(AWAY_MS);
    await install.processOf('notifier').kill();
    await install.processOf('notifier').start();

    await mail.start();
    const backAt = Date.now();
    await eventually(() => {
      if (mail.mailsTo(owner).length === 0) throw new Error('The notice was lost.');
    }, 60_000);
    findings.note('ms until the notice was sent', Date.now() - backAt);
    await sleep(ARRIVAL_MS);
    findings.forbid(
      'Repeated notices',
      mail
        .mailsTo(owner)
        .slice(1)
        .map(({ subject = '' }) => subject),
    );
  },
};

/** In every partition of every topic. The restart then reads the compacted topics, and those records, again. */
export const unreadableRecords: Fault = {
  layout: { brokers: 1 },
  repeats: 'none',
  async inject({ install, traffic, findings }) {
    const settings = readSettings(install.settings);
    const values = ['', 'rubbish', 'GW\x01\0\0\0\x02[{', 'GW\x01\0\0\0\x0e[{"kind":"x"}]'].map((text) =>
      Buffer.from(text),
    );
    let written = 0;
    for (const topic of [...Object.values(topics), inboxTopic]) {
      const writer = new RawWriter(settings, topic);
      for (let partition = 0; partition < settings.partitions; partition++)
        await writer.write(
          partition,
          values.map((value) => ({ key: Buffer.from(`unreadable-${written++}`), value })),
        );
      writer.close();
    }
    findings.note('unreadable records', written);
    await traffic.flowing();
    const godwit = install.processOf('gateway');
    await godwit.stop();
    await godwit.start();
  },
};
