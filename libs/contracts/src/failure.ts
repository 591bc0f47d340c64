/** Why an attempt failed. `http_status` is any answer other than 2xx. */
export const failureKinds = ['http_status', 'timeout', 'connection', 'dns', 'tls', 'blocked_address'] as const;

export type FailureKind = (typeof failureKinds)[number];
