#!/usr/bin/env node
import { launch } from './src/launch.js';
import { isCheckout, PACKED } from './src/workspace.js';

await launch([`${isCheckout ? '.' : PACKED}/apps/cli/dist/main.js`, ...process.argv.slice(2)], { tethered: true });
