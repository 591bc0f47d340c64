import kafkajs, { type PartitionAssigner } from 'kafkajs';

const NAME = 'EqualPartitionsTogether';
const VERSION = 0;
const NO_DATA = Buffer.alloc(0);

/**
 * Gives partition n of every topic to the same member, which therefore sees all work of its organizations.
 * Without a number of partitions, it shares out those that the one topic has at that moment.
 */
export function togetherAssigner(fixedPartitions: number | undefined): PartitionAssigner {
  const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;
  return ({ cluster }) => ({
    name: NAME,
    version: VERSION,
    protocol: ({ topics }) => ({
      name: NAME,
      metadata: MemberMetadata.encode({ version: VERSION, topics, userData: NO_DATA }),
    }),
    assign: ({ members, topics }) => {
      const partitions = fixedPartitions ?? cluster.findTopicPartitionMetadata(topics[0] ?? '').length;
      const memberIds = members.map(({ memberId }) => memberId).sort();
      return Promise.resolve(
        memberIds.map((memberId, index) => {
          const own = [...Array(partitions).keys()].filter((partition) => partition % memberIds.length === index);
          const assignment = Object.fromEntries(topics.map((topic) => [topic, own]));
          return {
            memberId,
            memberAssignment: MemberAssignment.encode({ version: VERSION, assignment, userData: NO_DATA }),
          };
        }),
      );
    },
  });
}
