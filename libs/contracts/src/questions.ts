import { healthQuestions } from './health.questions.ts';
import { ledgerQuestions } from './ledger.questions.ts';

export const questions = {
  ...healthQuestions,
  ...ledgerQuestions,
};
