import { writeFile } from 'node:fs/promises';
import { openApiDocument } from './document.ts';
import { gatewayOperations } from './gateway-operations.ts';
import { manualPage } from './manual-page.ts';

const root = new URL('../../../../', import.meta.url);
await writeFile(new URL('openapi.json', root), `${JSON.stringify(openApiDocument(gatewayOperations), null, 2)}\n`);
await writeFile(new URL('docs/api-reference.md', root), manualPage(gatewayOperations));
console.log(`Wrote ${gatewayOperations.length} operations to openapi.json and docs/api-reference.md`);
