// The inside of a `ServiceThread`.
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { describeError, log, metricsOfThread, Readiness, StartupError } from '@godwit/runtime';
import type { RunningService, Settings } from '@godwit/runtime';
import { startHere, type ServiceName } from '../services.ts';

export type Questions = typeof questions;

export interface Reply {
  answer?: unknown;
  failure?: Failure;
}

/** An error would lose its class between threads, and may hold what cannot be sent. */
export interface Failure {
  message: string;
  stack: string | undefined;
  ofStartup: boolean;
}

const context = { settings: workerData as Settings, readiness: new Readiness() };
log.level = context.settings.logLevel;
const running = new Map<ServiceName, RunningService>();

const questions = {
  start: async (name: ServiceName) => void running.set(name, await startHere(name, context)),
  close: async (name: ServiceName) => running.get(name)?.close(),
  readiness: () => context.readiness.report(),
  metrics: metricsOfThread,
};

process.on('uncaughtException', (error) => parentPort?.postMessage(failureOf(error)));

parentPort?.on(
  'message',
  ({ question, args, port }: { question: keyof Questions; args: [ServiceName]; port: MessagePort }) => {
    questions[question](...args).then(
      (answer) => port.postMessage({ answer } satisfies Reply),
      (error: unknown) => port.postMessage({ failure: failureOf(error) } satisfies Reply),
    );
  },
);

function failureOf(error: unknown): Failure {
  const stack = error instanceof Error ? error.stack : undefined;
  return { message: describeError(error), stack, ofStartup: error instanceof StartupError };
}
