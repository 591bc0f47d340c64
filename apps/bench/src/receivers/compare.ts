import { randomBytes } from 'node:crypto';
import { freePort, preparePostgres } from '@godwit/servers';
import pg from 'pg';
import { peakRssMib } from '../machine/processes.ts';
import type { Options } from '../options.ts';
import { align, format } from '../report.ts';
import { temporaryFolder } from '../senders/godwit.sender.ts';
import { SenderProcess } from '../senders/sender-process.ts';
import { cameTrue, sleep } from '../waiting.ts';
import { Deliverer } from './deliverer.ts';

interface Setup {
  receiver: 'plain' | 'kit';
  worker: boolean;
}

interface Figures extends Setup {
  storedPerSecond: number;
  handledPerSecond?: number;
  /** The peak so far, at the middle and the end of the window. They are alike if memory is flat. */
  halfwayRssMib: number;
  endRssMib: number;
}

const SETUPS: Setup[] = [
  { receiver: 'plain', worker: false },
  { receiver: 'kit', worker: false },
  { receiver: 'kit', worker: true },
];
const WINDOW_SECONDS = 10;
const DRAIN_WITHIN_MS = 30_000;

/** The receiver kit beside a receiver that makes one insert a request. Answers the report, a row a measurement. */
export async function compareReceivers(options: Options, signal: AbortSignal): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const folder = await temporaryFolder(cleanUp);
  const postgres = cleanUp.adopt(await preparePostgres(folder), (server) => server.stop());
  await postgres.start();

  const results = [];
  for (let round = 1; round <= options.rounds; round++) {
    for (const setup of SETUPS) {
      console.error(`Round ${round} of ${options.rounds}: ${setup.receiver}${setup.worker ? ' with its worker' : ''}`);
      results.push(await measure(setup, postgres.settings.GODWIT_DATABASE_URL, options, signal));
    }
  }
  return options.json ? JSON.stringify(results, undefined, 2) : table(results);
}

async function measure(setup: Setup, url: string | undefined, options: Options, stop: AbortSignal): Promise<Figures> {
  await using cleanUp = new AsyncDisposableStack();
  const failure = new AbortController();
  const signal = AbortSignal.any([stop, failure.signal]);
  const db = cleanUp.adopt(new pg.Client(url), (client) => client.end());
  await db.on('error', (error) => failure.abort(error)).connect();
  await db.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
  await db.query('CHECKPOINT');
  const count = async (rows: string): Promise<number> =>
    Number((await db.query<{ count: string }>(`SELECT count(*) FROM ${rows}`)).rows[0]?.count);

  const [port, key] = [await freePort(), randomBytes(24)];
  const server = cleanUp.use(
    new SenderProcess(new URL('server.js', import.meta.url), [], {
      DATABASE_URL: url,
      PORT: String(port),
      SECRET: `whsec_${key.toString('base64')}`,
      RECEIVER: setup.receiver,
      WORKER: String(setup.worker),
    }),
  );
  await server.waitUntil(() => Promise.resolve(server.output.includes('listening')), signal);

  const load = cleanUp.use(new Deliverer(port, key, (error) => failure.abort(error)));
  const sample = async (afterSeconds: number) => {
    await sleep(afterSeconds * 1000, signal);
    return {
      seconds: performance.now() / 1000,
      stored: load.acknowledged,
      rssMib: peakRssMib(server.tree()),
      handled: setup.worker
        ? await count('webhook_inbox_ids LEFT JOIN webhook_inbox_events USING (id) WHERE tries IS NULL')
        : 0,
    };
  };
  const halfSeconds = (options.duration ?? WINDOW_SECONDS) / 2;
  const [start, halfway, end] = [await sample(options.warmUp), await sample(halfSeconds), await sample(halfSeconds)];

  load.stop();
  await cameTrue(() => load.acknowledged === load.sent, DRAIN_WITHIN_MS, signal);
  const stored = await count(setup.receiver === 'kit' ? 'webhook_inbox_ids' : 'events');
  if (stored !== load.sent || load.acknowledged !== load.sent)
    throw new Error(`Of ${load.sent} events, ${load.acknowledged} were acknowledged and ${stored} stored.`);

  const perSecond = (figure: 'stored' | 'handled') => (end[figure] - start[figure]) / (end.seconds - start.seconds);
  return {
    ...setup,
    storedPerSecond: perSecond('stored'),
    handledPerSecond: setup.worker ? perSecond('handled') : undefined,
    halfwayRssMib: halfway.rssMib,
    endRssMib: end.rssMib,
  };
}

function table(results: Figures[]): string {
  return align([
    ['receiver', 'worker', 'stored/s', 'handled/s', 'MiB halfway', 'MiB at the end'],
    ...results.map(({ receiver, worker, storedPerSecond, handledPerSecond, halfwayRssMib, endRssMib }) => [
      receiver,
      worker ? 'on' : 'off',
      ...[storedPerSecond, handledPerSecond, halfwayRssMib, endRssMib].map((figure) => format(figure)),
    ]),
  ]);
}
