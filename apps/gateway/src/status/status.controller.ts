import { Controller } from '@nestjs/common';
import type { AnswerTo, CallOf } from '../api/operation.ts';
import { Call, Route } from '../rest/route.ts';
import { getStatus } from './status.operations.ts';
import { StatusService } from './status.service.ts';

@Controller()
export class StatusController {
  constructor(private readonly status: StatusService) {}

  @Route(getStatus)
  read(@Call() { query }: CallOf<typeof getStatus>): AnswerTo<typeof getStatus> {
    return this.status.read(query.range);
  }
}
