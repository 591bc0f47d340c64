export { installOnce } from './cache.js';
export { findChromium } from './chromium.js';
export { findCompose } from './compose.js';
export { isLocked, lockFolder } from './lock.js';
export { run } from './run.js';
export { serving } from './serving.js';
export { SetupError } from './setup-error.js';
export { findJava, findMaven, findPostgres } from './tools.js';
