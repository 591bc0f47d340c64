import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { token } from '../session/token.ts';
import { isRefusal } from './refusal.ts';

const REFRESH_MS = 5000;

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // Every view is live while it is visible, so the next refresh is also the retry.
    queries: { refetchInterval: REFRESH_MS, staleTime: 1000, retry: false, networkMode: 'always' },
    // Offline, a change should fail now, not happen by surprise later. Answers may hold secrets, so none is kept.
    mutations: { networkMode: 'always', gcTime: 0 },
  },
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      if (isRefusal(error, 401) && queryKey[0] !== 'caller')
        void queryClient.invalidateQueries({ queryKey: ['caller'] });
    },
  }),
  mutationCache: new MutationCache({ onSettled: () => void queryClient.invalidateQueries() }),
});

// One caller never sees what was loaded for another.
token.subscribe(() => queryClient.clear());
