import { KafkaUnavailableError } from '@godwit/kafka';
import { isDatabaseUnavailable } from '@godwit/postgres';
import { UnansweredError } from '@godwit/runtime';

const types = {
  400: 'bad_request_error',
  401: 'auth_error',
  403: 'permission_error',
  404: 'not_found_error',
  409: 'conflict_error',
  413: 'payload_too_large_error',
  422: 'validation_error',
  429: 'rate_limit_error',
  500: 'internal_error',
  503: 'service_unavailable_error',
} as const;

/** Codes that start E01 are Bird's; those that start E90 are Godwit's own. */
export const errors = {
  ValidationError: [422, 'E01001'],
  InvalidRequest: [400, 'E01002'],
  RequestInProgress: [409, 'E01004'],
  IdempotencyKeyReuse: [409, 'E01005'],
  InvalidCursor: [400, 'E01012'],
  UnknownQueryParameter: [422, 'E01029'],
  IdempotencyUnavailable: [503, 'E01033'],
  Forbidden: [403, 'E90050'],
  KeyLimitReached: [422, 'E90051'],
  EventTypeLimitReached: [422, 'E90052'],
  Unauthorized: [401, 'E90001'],
  NotFound: [404, 'E90002'],
  PayloadTooLarge: [413, 'E90003'],
  EventIdConflict: [409, 'E90004'],
  WebhookLimitReached: [422, 'E90005'],
  WebhookReplayQuotaExceeded: [429, 'E90040'],
  WebhookPaused: [409, 'E90041'],
  InternalError: [500, 'E90006'],
  ServiceUnavailable: [503, 'E90007'],
  TooManyRequests: [429, 'E90008'],
  WebhookTooManySecrets: [422, 'E90009'],
} as const satisfies Record<string, [keyof typeof types, string]>;

export interface Problem {
  param: string;
  message: string;
}

/** A refusal that the caller gets to read. */
export class ApiError extends Error {
  readonly status: number;
  readonly type: string;
  readonly code: string;
  /** For a 429 or a 503. */
  retryAfterSeconds = 1;

  constructor(
    override readonly name: keyof typeof errors,
    message: string,
    readonly param?: string,
    readonly details?: Problem[],
  ) {
    super(message);
    const [status, code] = errors[name];
    this.status = status;
    this.type = types[status];
    this.code = code;
  }

  retryAfter(ms: number): this {
    this.retryAfterSeconds = Math.ceil(ms / 1000);
    return this;
  }

  static invalid(param: string, message: string): ApiError {
    return new ApiError('ValidationError', `${param}: ${message}`, param, [{ param, message }]);
  }

  /** Tells the caller whether trying again can help, and nothing about our insides. */
  static from(error: unknown): ApiError {
    if (error instanceof ApiError) return error;
    const unavailable = (what: string) =>
      new ApiError('ServiceUnavailable', `${what} is not available. Try again shortly.`);
    if (error instanceof KafkaUnavailableError) return unavailable('Kafka');
    if (error instanceof UnansweredError) return unavailable('A service of Godwit');
    if (isDatabaseUnavailable(error)) return unavailable('The database');
    return new ApiError(
      'InternalError',
      'Godwit failed to handle this request. Its log has the cause, under the request id.',
    );
  }
}
