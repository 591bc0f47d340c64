import { availableParallelism } from 'node:os';
import type { Settings } from '@godwit/runtime';
import { membersNamed, type Member } from '../service-group.ts';
import { serviceNames } from '../services.ts';
import { inThreads } from './in-threads.ts';

/** On fewer, Kafka and PostgreSQL fill what two threads leave, and more would only cost memory. */
const LEAST_CORES_FOR_DISPATCHERS = 4;

/** Every service, spread over the machine's cores. The gateway keeps the main thread. */
export function spreadServices({ cores = availableParallelism(), partitions }: Settings): Member[] {
  if (cores === 1) return membersNamed(serviceNames);
  const dispatchers = dispatcherThreads(cores, partitions);
  const others = serviceNames.filter((name) => name !== 'gateway' && (name !== 'dispatcher' || dispatchers === 0));
  return [
    ...membersNamed(['gateway']),
    { name: 'dispatcher', start: inThreads(dispatchers, ['dispatcher']) },
    { name: 'thread of the other services', start: inThreads(1, others) },
  ];
}

/** Threads that only dispatch: half of the cores that the other two threads leave; the rest are for the servers. */
export function dispatcherThreads(cores: number, partitions: number): number {
  if (cores < LEAST_CORES_FOR_DISPATCHERS) return 0;
  let threads = Math.floor((cores - 2) / 2);
  // One with more partitions than the rest would set the pace.
  while (partitions % threads !== 0) threads--;
  return threads;
}
