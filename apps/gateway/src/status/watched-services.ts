import { inboxTopic, topics, type Topic } from '@godwit/contracts';
import type { GroupLag } from '@godwit/kafka';
import type { Settings } from '@godwit/runtime';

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

/** Without email the notifier reads nothing, and is neither down nor behind. */
export function isOff({ group, running }: GroupLag, settings: Settings): boolean {
  return group === 'notifier' && !running && !settings.smtp;
}
