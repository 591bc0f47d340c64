import { crc32c } from '@node-rs/crc32';
import { replaceInternal } from './kafkajs-internals.ts';

// kafkajs 2.2.4 sums every batch that it writes a byte at a time. This library uses the processor's instruction.
replaceInternal('protocol/recordBatch/crc32C/index.js', crc32c);
