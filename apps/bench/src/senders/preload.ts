// Loaded into each thread of a sender. It profiles on request: --cpu-prof would include start-up and the reading of the log.
import { writeFile } from 'node:fs/promises';
import { Session } from 'node:inspector/promises';
import { BroadcastChannel, isMainThread, threadId } from 'node:worker_threads';

let session: Session | undefined;

async function toggle(file: string): Promise<void> {
  if (session) {
    const { profile } = await session.post('Profiler.stop');
    await writeFile(`${file}-thread-${threadId}.cpuprofile`, JSON.stringify(profile));
    session.disconnect();
    session = undefined;
  } else {
    session = new Session();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.start');
  }
}

const threads = new BroadcastChannel('profile').unref();
threads.onmessage = ({ data }) => void toggle(data as string);

if (isMainThread) {
  process.on('message', (file: string) => {
    threads.postMessage(file);
    void toggle(file).then(() => process.send?.('done'));
  });
  // The sender has its own process group, so nothing else would stop it when the benchmark is killed.
  process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));
  process.channel?.unref();
}
