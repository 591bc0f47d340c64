import { MessageChannel, Worker } from 'node:worker_threads';
import { addMetricsOf, StartupError, type ServiceContext, type StartService } from '@godwit/runtime';
import type { ServiceName } from '../services.ts';
import type { ThreadData, ThreadQuestions, Uncaught } from './thread.ts';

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
  // What a thread does not catch stops the whole process, as it would in the main one, and the thread lives to drain.
  thread.on('message', ({ error, ofStartup }: Uncaught) => {
    throw ofStartup ? new StartupError(error.message) : error;
  });
  readiness.include(`thread ${thread.threadId}`, () => ask(thread, 'readiness'));
  addMetricsOf(() => ask(thread, 'metrics'));
  await ask(thread, 'start');
  return thread;
}

function ask<Question extends keyof ThreadQuestions>(
  thread: Worker,
  question: Question,
): Promise<Awaited<ReturnType<ThreadQuestions[Question]>>> {
  if (thread.threadId < 0) return Promise.reject(ended());
  const { port1, port2 } = new MessageChannel();
  thread.postMessage({ question, port: port2 }, [port2]);
  return new Promise((resolve, reject) => {
    port1.once('message', resolve).once('close', () => reject(ended()));
  });
}

function ended(): Error {
  return new Error('The thread has ended.');
}
