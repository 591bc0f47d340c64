import { healthQuestions } from './health.questions.ts';
import { ledgerQuestions } from './ledger.questions.ts';
import { replayQuestions } from './replay.questions.ts';
import { schedulerQuestions } from './scheduler.questions.ts';

export const questions = {
  ...healthQuestions,
  ...ledgerQuestions,
  ...replayQuestions,
  ...schedulerQuestions,
};
