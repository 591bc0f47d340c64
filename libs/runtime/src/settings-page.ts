import { z } from 'zod';
import { settingMeanings } from './setting-meanings.ts';
import { settingsTable, type Settings } from './settings.ts';

const INTRODUCTION = `<!-- "npm run settings-page" writes this from libs/runtime/src/settings.ts and setting-meanings.ts. -->

# Settings

Settings are environment variables, checked at start. An empty one counts as not set. Durations carry a unit: \`250ms\`,
\`5s\`, \`30m\`, \`72h\`, \`5d\`. Give every service of an install the same values.

\`godwit up\` supplies the keys, servers and addresses that are not set. \`godwit run\` needs those that its services use.
The [client commands](cli.md#which-godwit-and-which-key) and the [compose file](cluster.md#settings) read a few more.
`;

/** The text of docs/settings.md. */
export function settingsPage(): string {
  const sections = Object.entries(settingMeanings).map(([title, meanings]) => {
    const rows = Object.entries(meanings).map(([name, meaning]) => row(name as keyof Settings, meaning));
    return `## ${title}\n\n| Setting | Default | Meaning | Must be |\n| --- | --- | --- | --- |\n${rows.join('')}`;
  });
  return [INTRODUCTION, ...sections].join('\n');
}

function row(name: keyof Settings, meaning: string): string {
  const [variable, schema] = settingsTable[name];
  const fallback = schema instanceof z.ZodPrefault ? `\`${schema.def.defaultValue}\`` : '';
  // A setting states its form when it refuses a value. Free text refuses none.
  const form = schema.safeParse('?').error?.issues[0]?.message ?? 'text';
  // The introduction explains units, and an example's address must not become a link.
  const shortForm = form.replace(/ with a unit \(.*\)/, '').replaceAll(/\w+:\/\/\S*\w|Acme <.*>/g, '`$&`');
  return `| \`${variable}\` | ${fallback} | ${meaning} | ${shortForm} |\n`;
}
