import { answerOf, api, byId } from '../api/client.ts';
import type { Cursors, Key, PageQuery } from '../api/types.ts';

export interface KeyCalls {
  /** Null for publisher keys. */
  org: string | null;
  list: (query: PageQuery) => Promise<Cursors & { data: Key[] }>;
  create: (description: string) => Promise<{ key: string }>;
  revoke: (keyId: string) => Promise<unknown>;
}

export const publisherKeys: KeyCalls = {
  org: null,
  list: (query) => answerOf(api().GET('/v1/publisher-keys', { params: { query } })),
  create: (description) => answerOf(api().POST('/v1/publisher-keys', { body: { description } })),
  revoke: (key_id) => answerOf(api().DELETE('/v1/publisher-keys/{key_id}', { params: { path: { key_id } } })),
};

export const organizationKeys = (id: string): KeyCalls => ({
  org: id,
  list: (query) => answerOf(api().GET('/v1/organizations/{id}/keys', { params: { path: { id }, query } })),
  create: (description) => answerOf(api().POST('/v1/organizations/{id}/keys', { ...byId(id), body: { description } })),
  revoke: (key_id) =>
    answerOf(api().DELETE('/v1/organizations/{id}/keys/{key_id}', { params: { path: { id, key_id } } })),
});
