/** Whose key a call came with. */
export interface Caller {
  kind: 'admin' | 'publisher' | 'organization' | 'portal';
  keyId: string;
  /** The only organization that an organization key or a portal link can see. */
  organizationId: string | null;
  readOnly: boolean;
  expiresAt: number | null;
}

/** A caller that may make a call, and the organization that it acts for, if the call is an organization's. */
export interface Grant {
  caller: Caller;
  organizationId: string | undefined;
}
