import { admitted } from '../access/permissions.ts';
import { errors } from '../api/api-error.ts';
import type { Operation } from '../api/operation.ts';
import { inReadingOrder, parametersOf, tagOf, templateOf } from './document.ts';
import { errorCauses } from './error-causes.ts';
import { fieldsOf, jsonSchemaOf } from './json-schema.ts';

const INTRODUCTION = `<!-- "npm run openapi" writes this from the operations in apps/gateway. -->

# API reference

Every REST call and error. A running Godwit adds each field's type and limits, and the answers, at \`/docs\`.
[openapi.json](../openapi.json), also served at \`/openapi.json\`, has the same for tools. See also the
[conventions](api.md) and the [kinds of key](access.md#who-may-do-what).

A \`GET\` takes its fields in the query, and other calls in the body. Required ones are bold.
`;

/** The text of docs/api-reference.md. */
export function manualPage(operations: Operation[]): string {
  const calls = [...Map.groupBy(inReadingOrder(operations), tagOf)].map(([tag, members]) =>
    section(tag, ['Call', 'Does', 'Fields', 'Keys', 'Status'], members.map(callRow)),
  );
  const errorRows = Object.entries(errors)
    .sort(([, [a]], [, [b]]) => a - b)
    .map(([name, [status, code]]) => [String(status), `\`${name}\``, code, errorCauses[name] ?? '']);
  return [INTRODUCTION, ...calls, section('errors', ['Status', 'Name', 'Code', 'Cause'], errorRows)].join('\n');
}

function callRow(operation: Operation): string[] {
  const { method, summary, access, body, status, otherStatus } = operation;
  const fields = [
    ...parametersOf(operation).filter((parameter) => parameter.in === 'query'),
    ...(body ? fieldsOf(jsonSchemaOf(body, 'input')) : []),
  ];
  return [
    `\`${method} ${templateOf(operation)}\``,
    summary,
    fields.map(({ name, required }) => (required ? `**\`${name}\`**` : `\`${name}\``)).join(', '),
    access === 'public' ? 'none needed' : admitted[access].join(', '),
    [status, otherStatus ?? []].flat().join(', '),
  ];
}

function section(tag: string, head: string[], rows: string[][]): string {
  const title = tag.replace('-', ' ').replace(/^./, (first) => first.toUpperCase());
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`);
  return `## ${title}\n\n${lines.join('')}`;
}
