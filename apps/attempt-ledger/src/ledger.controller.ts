import { questions, type RequestOf } from '@godwit/contracts';
import { Answers } from '@godwit/runtime';
import { Controller } from '@nestjs/common';
import { AttemptQueries } from './attempt.queries.ts';
import { EventQueries } from './event.queries.ts';
import { ReplayQueries } from './replay.queries.ts';
import { StatsQueries } from './stats.queries.ts';

@Controller()
export class LedgerController {
  constructor(
    private readonly attempts: AttemptQueries,
    private readonly events: EventQueries,
    private readonly replays: ReplayQueries,
    private readonly stats: StatsQueries,
  ) {}

  @Answers(questions.listAttempts)
  listAttempts(request: RequestOf<typeof questions.listAttempts>) {
    return this.attempts.list(request);
  }

  @Answers(questions.listEvents)
  listEvents(request: RequestOf<typeof questions.listEvents>) {
    return this.events.list(request);
  }

  @Answers(questions.findEvent)
  findEvent(request: RequestOf<typeof questions.findEvent>) {
    return this.events.find(request);
  }

  @Answers(questions.selectForReplay)
  selectForReplay(request: RequestOf<typeof questions.selectForReplay>) {
    return this.replays.select(request);
  }

  @Answers(questions.readPayloads)
  readPayloads(request: RequestOf<typeof questions.readPayloads>) {
    return this.replays.payloads(request);
  }

  @Answers(questions.readTallies)
  readTallies(request: RequestOf<typeof questions.readTallies>) {
    return this.stats.tallies(request);
  }

  @Answers(questions.countMissed)
  countMissed(request: RequestOf<typeof questions.countMissed>) {
    return this.stats.missed(request);
  }

  @Answers(questions.summarizeEndpoints)
  summarizeEndpoints(request: RequestOf<typeof questions.summarizeEndpoints>) {
    return this.stats.summarize(request);
  }

  @Answers(questions.worstEndpoints)
  worstEndpoints(request: RequestOf<typeof questions.worstEndpoints>) {
    return this.stats.worst(request);
  }
}
