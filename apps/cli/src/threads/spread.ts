import { availableParallelism } from 'node:os';
import type { Settings } from '@godwit/runtime';
import { startHere, type Starter } from '../services.ts';
import { ServiceThread } from './service-thread.ts';

/** On fewer, Kafka and PostgreSQL fill what two threads leave, and more would only cost memory. */
const LEAST_CORES_FOR_DISPATCHERS = 4;

/** The gateway keeps the main thread, and the other services share a second. On a large machine, dispatchers get more. */
export function spreadOverCores({ cores = availableParallelism(), partitions }: Settings): Starter {
  const shared = new ServiceThread();
  const dispatchers = Array.from({ length: dispatcherThreads(cores, partitions) }, () => new ServiceThread());
  return async (name, context) => {
    if (name === 'gateway' || cores === 1) return startHere(name, context);
    if (name !== 'dispatcher' || dispatchers.length === 0) return shared.start(name, context);
    const running = await Promise.all(dispatchers.map((thread) => thread.start(name, context)));
    return {
      async close() {
        await Promise.all(running.map((each) => each.close()));
      },
    };
  };
}

/** Threads that only dispatch: half of the cores that the other two threads leave; the rest are for the servers. */
export function dispatcherThreads(cores: number, partitions: number): number {
  if (cores < LEAST_CORES_FOR_DISPATCHERS) return 0;
  let threads = Math.floor((cores - 2) / 2);
  // One with more partitions than the rest would set the pace.
  while (partitions % threads !== 0) threads--;
  return threads;
}
