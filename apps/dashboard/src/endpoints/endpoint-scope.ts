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
  return description ?? url;
}
