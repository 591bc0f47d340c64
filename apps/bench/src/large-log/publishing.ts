import { dataOf } from '../load/payloads.ts';
import { align, format } from '../report.ts';
import { RestApi } from '../senders/rest-api.ts';
import { percentile } from '../statistics.ts';
import { sleep } from '../waiting.ts';
import { LARGE, type Contents, type Install } from './install.ts';
import { probesOf } from './probes.ts';

const EVENTS_PER_SECOND = 300;
const SPELL_MS = 3000;
const ROUNDS = 2;
/** As many calls as one organization may have under way. */
const READERS = 32;

/** Times the publish call for one organization, while another is idle and while it reads all that it can. */
export async function measurePublishing(install: Install, contents: Contents): Promise<string> {
  const { godwit, signal } = install;
  const keys = `/v1/organizations/${LARGE}/keys`;
  const { id, key } = await godwit.api.json<{ id: string; key: string }>('POST', keys);
  const paths = (await probesOf(install, contents)).flatMap((probe) =>
    probe.organization === LARGE ? probe.path : [],
  );
  const sides = [
    { name: 'alone', readers: 0, api: godwit.api },
    { name: "beside an organization's reads", readers: READERS, api: new RestApi(godwit.port, key, signal) },
    { name: 'beside the same with the admin key', readers: READERS, api: godwit.api },
  ].map((side) => ({ ...side, reads: 0, timesMs: [] as number[] }));

  await publishPaced(install);
  for (let round = 0; round < ROUNDS; round++) {
    for (const side of sides) {
      const endMs = performance.now() + SPELL_MS;
      const read = async (_: unknown, reading: number): Promise<void> => {
        let turn = Math.floor((reading * paths.length) / READERS);
        while (performance.now() < endMs) {
          await side.api.call('GET', paths[turn++ % paths.length] ?? '', undefined, LARGE);
          if (performance.now() < endMs) side.reads++;
        }
      };
      const [timesMs] = await Promise.all([publishPaced(install), ...Array.from({ length: side.readers }, read)]);
      side.timesMs.push(...timesMs);
    }
  }
  await godwit.api.call('DELETE', `${keys}/${id}`);
  return align([
    ['publishing', 'reads/s', 'p50 ms', 'p99 ms'],
    ...sides.map(({ name, reads, timesMs }) => [
      name,
      format((reads * 1000) / (ROUNDS * SPELL_MS)),
      format(percentile(timesMs, 50), 1),
      format(percentile(timesMs, 99), 1),
    ]),
  ]);
}

/** Publishes by the clock and waits for no answer, so a stall cannot thin out its own slow samples. */
async function publishPaced({ godwit, signal }: Install): Promise<number[]> {
  const publish = async (_: unknown, number: number): Promise<number> => {
    await sleep((number * 1000) / EVENTS_PER_SECOND, AbortSignal.any([signal]));
    const event = { organization_id: 'small-1', type: 'order.paid', data: JSON.parse(dataOf(number)) as unknown };
    const startMs = performance.now();
    await godwit.api.call('POST', '/v1/events', event);
    return performance.now() - startMs;
  };
  return Promise.all(Array.from({ length: (EVENTS_PER_SECOND * SPELL_MS) / 1000 }, publish));
}
