import { appendFile, rm } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { sleep } from '@godwit/runtime';
import { eventually, godwitCommand } from '@godwit/testing';
import type { Fault } from '../fault.ts';

const DISK_MIB = 256;
const FULL_MS = 20_000;

/** `godwit up`, on a tmpfs that only it can see, and that goes when it ends. */
export const fullDisk: Fault = {
  layout: { brokers: 0, command: (folder) => [...onSmallDisk(folder), ...godwitCommand, 'up'] },
  repeats: 'in flight',
  async inject({ install, traffic, findings }) {
    const ballast = `/proc/${install.processOf('gateway').pid ?? 0}/root${install.folder}/ballast`;
    const fill = () => appendFile(ballast, Buffer.alloc(DISK_MIB << 20)).catch(() => undefined);
    await sleep(3000);
    const filledAt = Date.now();
    await traffic.handOver(async () => {
      const calls = await traffic.during(async () => {
        // A server that dies may free some room.
        await eventually(async () => {
          await fill();
          if (traffic.publications.every(({ ownId, status }) => ownId || status !== 503))
            throw new Error('No call got a 503.');
        });
        await sleep(FULL_MS);
      });
      findings.forbid(
        'Calls without an answer',
        calls.filter(({ status }) => !status).map(({ at }) => new Date(at).toISOString()),
      );
    });
    await rm(ballast);
    findings.note('s with a full disk', (Date.now() - filledAt) / 1000);
    findings.note('ms until deliveries resumed', await traffic.flowing());
    await install.processOf('gateway').becomesReady();
  },
};

/** Anyone but root is root only for the mounting, since PostgreSQL needs an account that exists. */
function onSmallDisk(folder: string): string[] {
  const { uid, gid } = userInfo();
  const mount = ['--mount', 'sh', '-c', `mount -t tmpfs -o size=${DISK_MIB}m,mode=700 tmpfs "$0" && exec "$@"`, folder];
  if (uid === 0) return ['unshare', ...mount];
  return ['unshare', '--map-root-user', ...mount, 'unshare', `--map-user=${uid}`, `--map-group=${gid}`];
}
