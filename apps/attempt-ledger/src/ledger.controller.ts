import { questions, type LoggedAttempt, type RequestOf } from '@godwit/contracts';
import { Answers } from '@godwit/runtime';
import { Controller } from '@nestjs/common';
import { AttemptQueries } from './attempt.queries.ts';

@Controller()
export class LedgerController {
  constructor(private readonly attempts: AttemptQueries) {}

  @Answers(questions.listAttempts)
  listAttempts(request: RequestOf<typeof questions.listAttempts>): Promise<LoggedAttempt[]> {
    return this.attempts.list(request);
  }
}
