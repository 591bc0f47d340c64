// Loaded into each sender. It profiles on request: --cpu-prof would include start-up and the reading of the log.
import { writeFile } from 'node:fs/promises';
import { Session } from 'node:inspector/promises';

let session: Session | undefined;

async function toggle(file: string): Promise<void> {
  if (session) {
    const { profile } = await session.post('Profiler.stop');
    await writeFile(file, JSON.stringify(profile));
    session.disconnect();
    session = undefined;
  } else {
    session = new Session();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.start');
  }
  process.send?.('done');
}

process.on('message', (file: string) => void toggle(file));
// The sender has its own process group, so nothing else would stop it when the benchmark is killed.
process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));
process.channel?.unref();
