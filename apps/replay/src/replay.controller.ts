import { questions, topics, type AnswerOf, type ReplayProgress, type RequestOf } from '@godwit/contracts';
import { Cluster, FactWriter } from '@godwit/kafka';
import { Answers, within } from '@godwit/runtime';
import { Controller, type OnApplicationShutdown } from '@nestjs/common';
import { RequestStore } from './request.store.ts';

/** Less than the gateway waits, so that a request that it has given up uses no quota. */
const KAFKA_PATIENCE_MS = 3000;

@Controller()
export class ReplayController implements OnApplicationShutdown {
  private readonly writer;

  constructor(
    private readonly cluster: Cluster,
    private readonly store: RequestStore,
  ) {
    this.writer = new FactWriter(cluster, topics.attempts, { timeoutMs: KAFKA_PATIENCE_MS });
  }

  @Answers(questions.requestReplay)
  async request(request: RequestOf<typeof questions.requestReplay>): Promise<AnswerOf<typeof questions.requestReplay>> {
    const { organizationId, endpointId, requestedAt: at } = request;
    const partition = this.cluster.partitionOf(organizationId);
    const attemptsOffset = await within(KAFKA_PATIENCE_MS, this.cluster.endOffset(topics.attempts, partition));
    const accepted = await this.store.add(request, partition, attemptsOffset);
    // Without this fact, the runner finds the replay in its next search.
    if (accepted) this.writer.append({ kind: 'replay_requested', organizationId, endpointId, at }).catch(() => 0);
    return { accepted };
  }

  @Answers(questions.listReplays)
  list(request: RequestOf<typeof questions.listReplays>): Promise<ReplayProgress[]> {
    return this.store.list(request);
  }

  @Answers(questions.readReplayQuota)
  async quota(
    request: RequestOf<typeof questions.readReplayQuota>,
  ): Promise<AnswerOf<typeof questions.readReplayQuota>> {
    return { used: await this.store.quotaUsed(request.organizationId, request.at) };
  }

  onApplicationShutdown(): void {
    this.writer.close();
  }
}
