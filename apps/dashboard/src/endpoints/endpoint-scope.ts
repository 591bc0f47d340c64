import { createContext, use } from 'react';
import type { Endpoint } from '../api/types.ts';

export interface EndpointScope {
  org: string;
  endpoint: Endpoint;
}

export const EndpointContext = createContext<EndpointScope | null>(null);

/** The endpoint whose page is shown. */
export function useEndpoint(): EndpointScope {
  const scope = use(EndpointContext);
  if (!scope) throw new Error('Only views inside EndpointPage have an endpoint.');
  return scope;
}

export function nameOf({ description, url }: Endpoint): string {
  // Without credentials and query, since a name goes into the tab's title and the browser's history.
  const { origin, pathname } = new URL(url);
  return description ?? origin + pathname;
}
