#!/usr/bin/env node
import { launch } from './src/launch.js';

await launch(['apps/cli/dist/main.js', ...process.argv.slice(2)], { tethered: true });
