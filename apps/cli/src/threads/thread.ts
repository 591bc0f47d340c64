// A thread that runs some services, and answers the main thread's questions about them.
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { log, metricsOfThread, Readiness, type Settings } from '@godwit/runtime';
import { membersNamed, ServiceGroup } from '../service-group.ts';
import type { ServiceName } from '../services.ts';

export interface ThreadData {
  names: ServiceName[];
  settings: Settings;
}
export type ThreadQuestions = typeof questions;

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

parentPort?.on('message', ({ question, port }: { question: keyof ThreadQuestions; port: MessagePort }) => {
  // A rejection ends the thread, and reaches the main one as its error.
  void questions[question]().then((answer) => {
    port.postMessage(answer);
    port.close();
  });
});
