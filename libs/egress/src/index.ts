export { Egress, type EgressOptions } from './egress.ts';
export type { Resolve } from './name-cache.ts';
export type { SendRequest, SendResult } from './send.ts';
export { newSecret, signingKey, type SigningKey } from './signing.ts';
export { targetOf, type Target } from './target.ts';
export { Destination, openUrl } from './destination.ts';
export { PASSWORD_MASK, passwordIn, withPassword } from './url-password.ts';
