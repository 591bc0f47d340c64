import { newId } from '@godwit/contracts';
import { describeError, log } from '@godwit/runtime';
import { Metadata, status, type StatusObject } from '@grpc/grpc-js';
import { ApiError } from '../api/api-error.ts';

/** Clients refuse trailers of more than 8 KiB, and percent-encoding makes up to nine bytes of a character. */
const LONGEST_MESSAGE = 600;
const LONGEST_PARAM = 200;

const byHttpStatus: Record<number, status> = {
  400: status.INVALID_ARGUMENT,
  401: status.UNAUTHENTICATED,
  403: status.PERMISSION_DENIED,
  404: status.NOT_FOUND,
  409: status.ALREADY_EXISTS,
  412: status.FAILED_PRECONDITION,
  413: status.RESOURCE_EXHAUSTED,
  422: status.INVALID_ARGUMENT,
  429: status.RESOURCE_EXHAUSTED,
  503: status.UNAVAILABLE,
};

/** Where the request is sound, and the state of things is in the way. */
const byName: Partial<Record<ApiError['name'], status>> = {
  RequestInProgress: status.ABORTED,
  WebhookLimitReached: status.FAILED_PRECONDITION,
  WebhookPaused: status.FAILED_PRECONDITION,
  WebhookTooManySecrets: status.FAILED_PRECONDITION,
};

/** The status that ends a failed call. `metadata` has the call's request id, and becomes its trailers. */
export function statusOf(error: unknown, metadata: Metadata): StatusObject {
  const { status: httpStatus, name, code, message, param, retryAfterSeconds } = ApiError.from(error);
  if (httpStatus === 500)
    log.error({ request_id: metadata.get('x-request-id')[0], stack: (error as Error).stack }, describeError(error));
  metadata.set('error-name', name);
  metadata.set('error-code', code);
  if (param !== undefined) metadata.set('error-param', param.slice(0, LONGEST_PARAM).replaceAll(/[^!-~]/g, '?'));
  if (httpStatus === 429 || httpStatus === 503) metadata.set('retry-after', String(retryAfterSeconds));
  return {
    code: byName[name] ?? byHttpStatus[httpStatus] ?? status.INTERNAL,
    details: message.slice(0, LONGEST_MESSAGE).toWellFormed(),
    metadata,
  };
}

export function newAnswerMetadata(): Metadata {
  const metadata = new Metadata();
  metadata.set('x-request-id', newId('req'));
  return metadata;
}

export function stoppingError(): ApiError {
  return new ApiError('ServiceUnavailable', 'This gateway is stopping. Connect again.');
}
