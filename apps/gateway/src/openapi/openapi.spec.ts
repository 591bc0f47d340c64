import { readFileSync } from 'node:fs';
import { errors } from '../api/api-error.ts';
import { openApiDocument } from './document.ts';
import { errorCauses } from './error-causes.ts';
import { gatewayOperations } from './gateway-operations.ts';
import { manualPage } from './manual-page.ts';
import { referencePage } from './reference-page.ts';

const document = JSON.parse(JSON.stringify(openApiDocument(gatewayOperations)));
const operations = Object.values(document.paths).flatMap((methods) => Object.values(methods));
const operation = (name) => operations.find(({ operationId }) => operationId === name);
const schemaOf = (part) => part.content['application/json'].schema;
const parameter = (name, wanted) => operation(name).parameters.find((each) => each.name === wanted);

describe('the OpenAPI document', () => {
  it('is committed as it is generated (if not, run "npm run openapi")', () => {
    expect(JSON.parse(readFileSync(new URL('../../../../openapi.json', import.meta.url), 'utf8'))).toEqual(document);
  });

  it('has a name of its own for each operation, and a parameter for each place in a path', () => {
    expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(gatewayOperations.length);
    for (const [path, methods] of Object.entries(document.paths))
      for (const { parameters } of Object.values(methods))
        expect(parameters.flatMap((each) => (each.in === 'path' ? `{${each.name}}` : []))).toEqual(
          path.match(/{\w+}/g) ?? [],
        );
  });

  it('shows the limits that refinements and pipes check', () => {
    expect(schemaOf(operation('createWebhook').requestBody).properties).toMatchObject({
      url: { type: 'string', maxLength: 2048 },
      events: { minItems: 1, maxItems: 100, items: { type: 'string', maxLength: 256 } },
    });
    expect(schemaOf(operation('publishEventBatch').requestBody).properties.events).toMatchObject({
      maxItems: 1000,
      items: { required: ['organization_id', 'type', 'data'], additionalProperties: false },
    });
  });

  it('describes input as it is written, not as it is parsed', () => {
    expect(parameter('listWebhookAttempts', 'after').schema).toEqual({ type: 'string', format: 'date-time' });
    expect(parameter('listWebhooks', 'include_total').schema).toEqual({ type: 'boolean', default: false });
    expect(parameter('listWebhooks', 'limit')).toMatchObject({
      required: false,
      schema: { type: 'integer', minimum: 1, maximum: 100, default: 25 },
    });
    expect(schemaOf(operation('putOrganization').requestBody).required).toEqual(['name']);
    expect(operation('testWebhook').requestBody.required).toBe(false);
  });

  it('names keys, headers and every status', () => {
    expect(operation('getHealth').security).toEqual([]);
    expect(operation('getWebhook').security).toEqual([{ key: [] }]);
    expect(operation('getWebhook').parameters.map(({ name }) => name)).toEqual(['id', 'X-Organization-Id']);
    expect(operation('publishEvent').parameters.map(({ name }) => name)).toEqual(['Idempotency-Key']);
    expect(Object.keys(operation('putOrganization').responses)).toEqual(
      expect.arrayContaining(['200', '201', '401', '422', '503']),
    );
  });
});

describe('the reference page', () => {
  const page = referencePage(gatewayOperations);

  it('has an anchor for each operation and error, and explains each error', () => {
    for (const name of [...gatewayOperations.map((each) => each.name), ...Object.keys(errors)])
      expect(page).toContain(`<section id="${name}">`);
    expect(Object.keys(errorCauses).sort()).toEqual(Object.keys(errors).sort());
  });

  it('loads nothing', () => {
    expect(page).not.toMatch(/<script|<link|<img|src=|url\(|@import|href="(?!#|\/openapi.json)/);
  });
});

describe('the reference in the manual', () => {
  const page = manualPage(gatewayOperations);

  it('is committed as it is generated (if not, run "npm run openapi")', () => {
    expect(readFileSync(new URL('../../../../docs/api-reference.md', import.meta.url), 'utf8')).toBe(page);
  });

  it('has a row for each call, with its fields and keys', () => {
    expect(page.match(/^\| `[A-Z]+ \//gm)).toHaveLength(gatewayOperations.length);
    expect(page).toMatch(/`POST \/v1\/events` .*\*\*`type`\*\*.* `timestamp`.*\| admin, publisher \| 202 \|/);
  });
});
