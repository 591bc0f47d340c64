export * from './batch.ts';
export * from './cluster.ts';
export * from './consumer.ts';
export * from './fact-writer.ts';
export * from './kafka.module.ts';
export * from './lag.ts';
export * from './read-range.ts';
export { inboxTopic, rejectedTopic } from './topic-setup.ts';
export * from './transport.ts';
