import { questions, type RequestOf } from '@godwit/contracts';
import { Answers } from '@godwit/runtime';
import { Controller } from '@nestjs/common';
import { BacklogQueries } from './backlog.queries.ts';

@Controller()
export class BacklogController {
  constructor(private readonly backlog: BacklogQueries) {}

  @Answers(questions.readBacklog)
  readBacklog(request: RequestOf<typeof questions.readBacklog>) {
    return this.backlog.of(request);
  }

  @Answers(questions.findOldestOverdue)
  findOldestOverdue() {
    return this.backlog.oldestOverdue();
  }
}
