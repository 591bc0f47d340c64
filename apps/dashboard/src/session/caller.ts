import { createContext, use } from 'react';
import type { Caller } from '../api/types.ts';

export const CallerContext = createContext<Caller | null>(null);

export function useCaller(): Caller {
  const caller = use(CallerContext);
  if (!caller) throw new Error('Only views inside SessionGate have a caller.');
  return caller;
}
