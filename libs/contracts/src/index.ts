export * from './endpoint.facts.ts';
export * from './failure.ts';
export * from './ids.ts';
export * from './outcome.facts.ts';
export * from './questions.ts';
export * from './record.ts';
export * from './topics.ts';
export * from './work.facts.ts';
