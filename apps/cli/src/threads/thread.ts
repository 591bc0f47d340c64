// A thread that runs some services, and answers the main thread's questions about them.
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { log, metricsOfThread, Readiness, StartupError, type Settings } from '@godwit/runtime';
import { membersNamed, ServiceGroup } from '../service-group.ts';
import type { ServiceName } from '../services.ts';

export interface ThreadData {
  names: ServiceName[];
  settings: Settings;
}
export type ThreadQuestions = typeof questions;

/** An error loses its class between threads. */
export interface Uncaught {
  error: Error;
  ofStartup: boolean;
}

const { names, settings } = workerData as ThreadData;
log.level = settings.logLevel;
const readiness = new Readiness();
const group = new ServiceGroup(membersNamed(names), { settings, readiness });

const questions = {
  start: () => group.start(),
  stop: () => group.stop(),
  readiness: () => readiness.report(),
  metrics: metricsOfThread,
};

process.on('uncaughtException', (error) => {
  parentPort?.postMessage({ error, ofStartup: error instanceof StartupError } satisfies Uncaught);
});

parentPort?.on('message', ({ question, port }: { question: keyof ThreadQuestions; port: MessagePort }) => {
  // A rejection goes unanswered, and uncaught.
  void questions[question]().then((answer) => {
    port.postMessage(answer);
    port.close();
  });
});
