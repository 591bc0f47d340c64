import { whoMay } from '../access/permissions.ts';
import { errors } from '../api/api-error.ts';
import type { Operation } from '../api/operation.ts';
import { errorAnswer, inReadingOrder, INTRODUCTION, parametersOf, tagOf, templateOf } from './document.ts';
import { escape } from '../escape-html.ts';
import { errorCauses } from './error-causes.ts';
import { fieldsOf, jsonSchemaOf, withoutNull, type Field, type JsonSchema } from './json-schema.ts';

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --soft: light-dark(#555, #aaa) }
body { margin: 0; font: 15px/1.5 system-ui, sans-serif; display: flex; align-items: start }
nav { flex: 0 0 18rem; position: sticky; top: 0; max-height: 100vh; overflow: auto; padding: 1rem; box-sizing: border-box }
nav a { display: block; padding: 2px 0; color: inherit; text-decoration: none; font-size: 14px }
nav b { display: block; margin-top: 1rem }
main { flex: 1; min-width: 0; max-width: 56rem; padding: 1rem 2rem 50vh }
section { border-top: 1px solid var(--line); padding: 0 .5rem 1rem }
section:target { background: #8882 }
h4 { margin: 1rem 0 .25rem }
table { border-collapse: collapse; width: 100%; table-layout: fixed }
td { border-top: 1px solid var(--line); padding: .25rem .5rem .25rem 0; vertical-align: top; overflow-wrap: anywhere }
td + td { color: var(--soft) }
td:nth-child(2) { width: 22% }
@media (max-width: 50rem) { body { display: block } nav { position: static; max-height: none } main { padding: 1rem } }`;

const LIMITS = {
  enum: 'One of',
  const: 'Always',
  default: 'Default',
  minimum: 'Minimum',
  maximum: 'Maximum',
  minLength: 'Shortest',
  maxLength: 'Longest',
  minItems: 'Fewest entries',
  maxItems: 'Most entries',
  maxProperties: 'Most entries',
  pattern: 'Pattern',
};

/** The API's reference as one HTML page, with no script and nothing to load. Each error's name is an anchor. */
export function referencePage(operations: Operation[]): string {
  const groups = [...Map.groupBy(inReadingOrder(operations), tagOf)];
  const links = groups.flatMap(([tag, members]) => [
    `<b>${tag}</b>`,
    ...members.map(({ name, summary }) => `<a href="#${name}">${escape(summary)}</a>`),
  ]);
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Godwit API</title><style>${STYLE}</style></head>
<body><nav>${links.join('')}<a href="#errors"><b>errors</b></a></nav>
<main><h1>Godwit API</h1><p>${escape(INTRODUCTION)} For tools, there is <a href="/openapi.json">openapi.json</a>.</p>
${groups.map(([tag, members]) => `<h2>${tag}</h2>${members.map(operationSection).join('\n')}`).join('\n')}
<h2 id="errors">errors</h2>${table('Every error', fieldsOf(jsonSchemaOf(errorAnswer, 'output')))}
${errorSections().join('\n')}</main></body></html>`;
}

function operationSection(operation: Operation): string {
  const { name, summary, method, status, otherStatus, body, answer } = operation;
  const parameters = Map.groupBy(parametersOf(operation), (parameter) => parameter.in);
  const answerTitle = `Answer ${status}${otherStatus ? ` or ${otherStatus}` : ''}`;
  return [
    `<section id="${name}"><h3>${escape(summary)}</h3><code><b>${method}</b> ${templateOf(operation)}</code>`,
    `<p>${whoMay(operation)}</p>`,
    ...[...parameters].map(([place, fields]) => table(`In the ${place}`, fields)),
    body ? table('In the body', fieldsOf(jsonSchemaOf(body, 'input'))) : '',
    answer ? table(answerTitle, fieldsOf(jsonSchemaOf(answer, 'output'))) : `<h4>${answerTitle}</h4>`,
    '</section>',
  ].join('');
}

function errorSections(): string[] {
  return Object.entries(errors)
    .sort(([, [a]], [, [b]]) => a - b)
    .map(
      ([name, [status, code]]) =>
        `<section id="${name}"><h3>${name}</h3><code>${status} ${code}</code>` +
        `<p>${escape(errorCauses[name] ?? '')}</p></section>`,
    );
}

function table(title: string, fields: Field[]): string {
  return fields.length === 0 ? '' : `<h4>${title}</h4><table>${rows(fields, '')}</table>`;
}

function rows(fields: Field[], prefix: string): string {
  return fields
    .map((field) => {
      const { schema, nullable } = withoutNull(field.schema);
      const items = schema.items as JsonSchema | undefined;
      const name = prefix + field.name;
      const type = `${typeOf(schema)}${nullable ? ' or null' : ''}${field.required ? '' : ', optional'}`;
      const notes = [schema.description ?? [], limitsOf(schema), limitsOf(items ?? {})].flat().map(escape);
      const inner = rows(fieldsOf(items ?? schema), `${name}${items ? '[]' : ''}.`);
      return `<tr><td><code>${escape(name)}</code></td><td>${type}</td><td>${notes.join('<br>')}</td></tr>${inner}`;
    })
    .join('');
}

function typeOf({ type, format, items }: JsonSchema): string {
  return items ? `list of ${typeOf(items as JsonSchema)}` : (format ?? String(type ?? 'any JSON'));
}

function limitsOf(schema: JsonSchema): string[] {
  return Object.entries(LIMITS).flatMap(([keyword, label]) => {
    const value = schema[keyword] as string | number | boolean | string[] | undefined;
    return value === undefined ? [] : `${label}: ${[value].flat().join(', ') || 'empty'}`;
  });
}
