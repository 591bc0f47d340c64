import { createHmac } from 'node:crypto';

/** Standard Webhooks, written apart from the product's signing so that one mistake cannot pass on both sides. */
export function signature(key: Buffer, id: string, timestamp: string, body: Buffer): string {
  return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64')}`;
}
