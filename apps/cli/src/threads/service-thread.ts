import { MessageChannel, Worker } from 'node:worker_threads';
import { addMetricsOf, StartupError, type RunningService, type ServiceContext } from '@godwit/runtime';
import type { ServiceName } from '../services.ts';
import type { Failure, Questions, Reply } from './thread.ts';

const ENDED = 'The thread has ended.';

/** A thread for services, which begins with the first. They count towards this process's readiness and metrics. */
export class ServiceThread {
  private worker: Worker | undefined;

  async start(name: ServiceName, context: ServiceContext): Promise<RunningService> {
    this.worker ??= this.begin(context);
    await this.ask('start', name);
    return { close: () => this.ask('close', name) };
  }

  private begin({ settings, readiness }: ServiceContext): Worker {
    const worker = new Worker(new URL('thread.js', import.meta.url), { workerData: settings });
    // What the thread does not catch stops the whole process, as it would here, and the thread lives to drain.
    worker.on('message', (failure: Failure) => {
      throw errorOf(failure);
    });
    readiness.include(`thread ${worker.threadId}`, () => this.ask('readiness'));
    addMetricsOf(() => this.ask('metrics'));
    return worker;
  }

  private ask<Name extends keyof Questions>(
    question: Name,
    ...args: Parameters<Questions[Name]>
  ): Promise<Awaited<ReturnType<Questions[Name]>>> {
    const { worker } = this;
    if (!worker || worker.threadId < 0) return Promise.reject(new Error(ENDED));
    return new Promise((resolve, reject) => {
      const ended = () => reject(new Error(ENDED));
      const { port1, port2 } = new MessageChannel();
      port1.once('close', ended).once('message', ({ answer, failure }: Reply) => {
        if (failure) reject(errorOf(failure));
        else resolve(answer as Awaited<ReturnType<Questions[Name]>>);
        port1.close();
      });
      worker.postMessage({ question, args, port: port2 }, [port2]);
    });
  }
}

function errorOf({ message, stack, ofStartup }: Failure): Error {
  return ofStartup ? new StartupError(message) : Object.assign(new Error(message), { stack });
}
