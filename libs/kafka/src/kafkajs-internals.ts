import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** One of kafkajs's private modules. Its version is pinned, and each use has a test. */
export function internal(path: string): unknown {
  return require(`kafkajs/src/${path}`);
}

/** Works for the modules of the wire protocol, which kafkajs loads at its first request. */
export function replaceInternal(path: string, replacement: unknown): void {
  internal(path);
  (require.cache[require.resolve(`kafkajs/src/${path}`)] as NodeJS.Module).exports = replacement;
}
