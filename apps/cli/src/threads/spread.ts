import { availableParallelism } from 'node:os';
import type { Settings } from '@godwit/runtime';
import { membersNamed, type Member } from '../service-group.ts';
import { serviceNames, type ServiceName } from '../services.ts';
import { inThreads } from './in-threads.ts';

/** On fewer, Kafka and PostgreSQL fill what one thread leaves, and more threads would only cost memory. */
const LEAST_CORES_FOR_THREADS = 4;

/** Every service, spread over the machine's cores. */
export function spreadServices({ cores = availableParallelism(), partitions }: Settings): Member[] {
  const dispatchers = dispatcherThreads(cores, partitions);
  if (dispatchers === 0) return membersNamed(serviceNames);
  const others: ServiceName[] = serviceNames.filter((name) => name !== 'gateway' && name !== 'dispatcher');
  return [
    ...membersNamed(['gateway']),
    { name: 'dispatcher', start: inThreads(dispatchers, ['dispatcher']) },
    { name: 'thread of the other services', start: inThreads(1, others) },
  ];
}

/** Half of the cores that the other two threads leave; the rest are for the servers. None means one thread for all. */
export function dispatcherThreads(cores: number, partitions: number): number {
  if (cores < LEAST_CORES_FOR_THREADS) return 0;
  let threads = Math.floor((cores - 2) / 2);
  // One with more partitions than the rest would set the pace.
  while (partitions % threads !== 0) threads--;
  return threads;
}
