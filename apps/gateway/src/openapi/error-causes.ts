/** What the reference page says under each error's name. */
export const errorCauses: Record<string, string> = {
  ValidationError: 'A field is missing, unknown or wrong. param names the first, and details lists them.',
  InvalidRequest: 'The body is not JSON in UTF-8, or the request is malformed.',
  InvalidCursor: 'The cursor comes from another list, or another sorting of it. Start again without a cursor.',
  UnknownQueryParameter: 'The call has no query parameter of this name.',
  Unauthorized: 'The key is missing, wrong, revoked or expired.',
  Forbidden: 'This kind of key cannot make the call, or the portal link is read-only.',
  RequestInProgress: 'The first request with this Idempotency-Key is still running. Wait, and send it again.',
  IdempotencyKeyReuse: 'The Idempotency-Key was used for another request. Make a new one.',
  IdempotencyUnavailable: 'The Idempotency-Key could not be stored, so nothing was done. Send the request again.',
  KeyLimitReached: 'There are as many keys of this kind as there may be. Revoke one first.',
  EventTypeLimitReached: 'The catalog is full. Delete an event type first.',
  NotFound: 'There is no such call or resource, or it belongs to another organization.',
  PayloadTooLarge: 'The body, or one event in it, is too large. The message gives the limit.',
  EventIdConflict: 'The organization already has an event with this id, and its type or data differ.',
  WebhookLimitReached: 'The organization has as many endpoints as it may. Delete one first.',
  WebhookTooManySecrets: 'Too many earlier secrets still sign. Rotate again once one has expired.',
  WebhookReplayQuotaExceeded: "The organization has used today's replays. Retry-After counts to midnight UTC.",
  WebhookPaused: 'The endpoint is paused. Set its status to active, and try again.',
  TooManyRequests: 'Wait for the seconds in Retry-After, and try again.',
  InternalError: "A fault in Godwit. Its log has the cause, under the answer's request id.",
  ServiceUnavailable:
    'Wait for the seconds in Retry-After. The call may still take effect, so repeat it with the same event id or ' +
    'Idempotency-Key.',
};
