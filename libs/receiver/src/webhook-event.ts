export interface WebhookEvent {
  /** The `webhook-id` header. */
  id: string;
  /** Empty if the body has none. */
  type: string;
  /** When the event occurred, as the sender wrote it. Empty if the body has none. */
  timestamp: string;
  /** Parsed. An integer that a number cannot hold exactly is a string of its digits. */
  data: unknown;
  /** The bytes that were signed. */
  body: Buffer;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Standard Webhooks only recommends a shape for the body, so any bytes make an event. */
export function readEvent(id: string, body: Buffer): WebhookEvent {
  const { type, timestamp, data } = (parseJson(body.toString()) ?? {}) as Record<string, unknown>;
  return { id, type: textOf(type), timestamp: textOf(timestamp), data, body };
}

function parseJson(json: string): unknown {
  try {
    const parsed: unknown = JSON.parse(json);
    // Only valid JSON gets this far, so the pattern always knows a string from a number.
    return /\d{16}/.test(json) ? JSON.parse(json.replace(STRING_OR_NUMBER, quoteLongInteger)) : parsed;
  } catch {
    return undefined;
  }
}

function quoteLongInteger(token: string): string {
  return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
