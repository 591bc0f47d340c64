import { ledgerQuestions } from './ledger.questions.ts';

export const questions = {
  ...ledgerQuestions,
};
