import { once } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import { addMetricsOf, StartupError, type ServiceContext, type StartService } from '@godwit/runtime';
import type { ServiceName } from '../services.ts';
import type { ThreadData, ThreadQuestions } from './thread.ts';

/** Runs the named services in each of `count` threads. They count towards this process's readiness and metrics. */
export function inThreads(count: number, names: ServiceName[]): StartService {
  return async (context) => {
    const threads = await Promise.all(Array.from({ length: count }, () => startThread(names, context)));
    return {
      async close() {
        const clean = await Promise.all(threads.map((thread) => ask(thread, 'stop')));
        if (clean.includes(false)) throw new Error('One of its services did not.');
      },
    };
  };
}

async function startThread(names: ServiceName[], { settings, readiness }: ServiceContext): Promise<Worker> {
  const workerData: ThreadData = { names, settings };
  const thread = new Worker(new URL('thread.js', import.meta.url), { workerData });
  // What a thread does not catch ends the whole process, as it would in the main one.
  thread.on('error', (error: Error) => {
    throw revived(error);
  });
  readiness.include(`thread ${thread.threadId}`, () => ask(thread, 'readiness'));
  addMetricsOf(() => ask(thread, 'metrics'));
  // A start that fails ends the thread, whose error comes with its exit and says why.
  await ask(thread, 'start').catch(() => once(thread, 'exit'));
  return thread;
}

function ask<Question extends keyof ThreadQuestions>(
  thread: Worker,
  question: Question,
): Promise<Awaited<ReturnType<ThreadQuestions[Question]>>> {
  const { port1, port2 } = new MessageChannel();
  thread.postMessage({ question, port: port2 }, [port2]);
  return new Promise((resolve, reject) => {
    port1.once('message', resolve).once('close', () => reject(new Error('The thread has ended.')));
  });
}

/** An error loses its class between threads. */
function revived(error: Error): Error {
  return error.name === StartupError.name ? new StartupError(error.message) : error;
}
