import type { Topic } from '@godwit/contracts';
import type { Cluster } from './cluster.ts';

export interface GroupLag {
  group: string;
  running: boolean;
  /** In records, each of which may hold many facts. */
  topics: { name: string; lag: number }[];
}

/** How far each consumer group's commits are from the ends of its topics. */
export async function lagOf(cluster: Cluster, groups: Record<string, Topic[]>): Promise<GroupLag[]> {
  const read = [...new Set(Object.values(groups).flat())];
  const ranges = new Map(await Promise.all(read.map(async (topic) => [topic, await cluster.ranges(topic)] as const)));
  const lagIn = async (group: string, topic: Topic) => {
    const commits = await cluster.commits(group, topic);
    const lag = (ranges.get(topic) ?? []).reduce((sum, { start, end }, partition) => {
      const committed = commits.find((commit) => commit.partition === partition)?.offset ?? start;
      return sum + Math.max(end - Math.max(committed, start), 0);
    }, 0);
    return { name: topic.name, lag };
  };
  return Promise.all(
    Object.entries(groups).map(async ([group, topics]) => ({
      group,
      running: await cluster.hasMembers(group),
      topics: await Promise.all(topics.map((topic) => lagIn(group, topic))),
    })),
  );
}
