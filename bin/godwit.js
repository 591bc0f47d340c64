#!/usr/bin/env node
import { launch } from './src/launch.js';
import { serving } from './src/serving.js';
import { isCheckout, PACKED } from './src/workspace.js';

const args = process.argv.slice(2);
const serves = ['dev', 'up', 'run'].includes(args[0] ?? '');
await launch([`${isCheckout ? '.' : PACKED}/apps/cli/dist/main.js`, ...args], {
  tethered: true,
  ...(serves && serving),
});
