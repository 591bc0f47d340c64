import { questions, type Health, type RequestOf } from '@godwit/contracts';
import { initialHealth } from '@godwit/policy';
import { Answers } from '@godwit/runtime';
import { Controller } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { readRow } from './health.store.ts';

@Controller()
export class HealthController {
  constructor(private readonly dataSource: DataSource) {}

  @Answers(questions.readHealth)
  async readHealth({ endpointId }: RequestOf<typeof questions.readHealth>): Promise<Health> {
    return (await readRow(this.dataSource.manager, endpointId))?.health ?? initialHealth;
  }
}
