import { internal, replaceInternal } from './kafkajs-internals.ts';
import { newAllowance, readRecordSet, type AbortedTransaction } from './record-set.ts';

interface FetchRequest {
  topics: { topic: string; partitions: { partition: number; fetchOffset: string }[] }[];
}

interface FetchAnswer {
  responses: {
    topicName: string;
    partitions: { partition: number; abortedTransactions: AbortedTransaction[]; messages: unknown }[];
  }[];
}

interface Broker {
  fetch: (this: Broker, request: FetchRequest) => Promise<FetchAnswer>;
}

/*
 * kafkajs 2.2.4 inflates whatever it fetches without a bound, fails for ever on a batch that it cannot decode, and lets
 * records of aborted transactions through. So it leaves each partition's bytes as they came, for `readRecordSet`.
 */
replaceInternal('protocol/requests/fetch/v4/decodeMessages.js', (decoder: { readBytes(): Buffer | null }) =>
  decoder.readBytes(),
);

const { prototype } = internal('broker/index.js') as { prototype: Broker };
const fetch = prototype.fetch;
prototype.fetch = async function (request) {
  const answer = await fetch.call(this, request);
  // kafkajs shuffles the partitions of each request, so none is always last in line for this.
  const allowance = newAllowance();
  for (const response of answer.responses) {
    const { topicName, partitions } = response;
    const asked = request.topics.find(({ topic }) => topic === topicName)?.partitions;
    for (const fetched of partitions) {
      const from = Number(asked?.find(({ partition }) => partition === fetched.partition)?.fetchOffset);
      const bytes = (fetched.messages as Buffer | null) ?? Buffer.alloc(0);
      fetched.messages = readRecordSet(bytes, from, fetched.abortedTransactions, allowance);
      fetched.abortedTransactions = [];
    }
    // Each would go through the consumer's whole machinery, only to be found empty.
    response.partitions = partitions.filter(({ messages }) => (messages as unknown[]).length > 0);
  }
  return answer;
};
