import { useState } from 'react';
import { Checkbox, Field, type FormValue } from '../ui/form.tsx';

/** Stored values are never shown again, so they can only be kept or replaced as a whole. */
export function HeadersField({ stored }: { stored: string[] }) {
  const [keep, setKeep] = useState(stored.length > 0);
  return (
    <>
      {stored.length > 0 && (
        <Checkbox name="keep_headers" checked={keep} onChange={({ target }) => setKeep(target.checked)}>
          Keep the custom headers: {stored.join(', ')}
        </Checkbox>
      )}
      {!keep && (
        <Field label="Custom headers" hint="One on each line. Values are stored encrypted and not shown again.">
          <textarea name="headers" className="mono" rows={2} placeholder="Authorization: Bearer …" spellCheck={false} />
        </Field>
      )}
    </>
  );
}

export function readHeaders(value: FormValue): Record<string, string> | undefined {
  if (value('keep_headers')) return undefined;
  const headers = new Map<string, string>();
  for (const [index, line] of value('headers').split('\n').entries()) {
    if (!line.trim()) continue;
    const [before = '', ...after] = line.split(':');
    const name = before.trim();
    if (after.length === 0) throw new Error(`Write line ${index + 1} of the custom headers as "Name: value".`);
    if (headers.has(name)) throw new Error(`The custom header ${name} is there twice.`);
    headers.set(name, after.join(':').trim());
  }
  return Object.fromEntries(headers);
}
