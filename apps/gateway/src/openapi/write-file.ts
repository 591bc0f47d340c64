import { writeFile } from 'node:fs/promises';
import { openApiDocument } from './document.ts';
import { gatewayOperations } from './gateway-operations.ts';

const file = new URL('../../../../openapi.json', import.meta.url);
await writeFile(file, `${JSON.stringify(openApiDocument(gatewayOperations), null, 2)}\n`);
console.log(`Wrote ${gatewayOperations.length} operations to openapi.json`);
