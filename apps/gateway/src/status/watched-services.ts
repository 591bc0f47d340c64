import { inboxTopic, topics, type Topic } from '@godwit/contracts';

/** The consumer groups that the status shows, each with the topics that it reads. */
export const watchedServices: Record<string, Topic[]> = {
  inbox: [inboxTopic],
  dispatcher: [topics.events, topics.deliveries],
  scheduler: [topics.attempts, topics.replays],
  'attempt-ledger': [topics.events, topics.attempts],
  replay: [topics.attempts],
  'endpoint-health': [topics.attempts],
  'gateway-health': [topics.health],
  notifier: [topics.health],
};
