import { useMemo, useState } from 'react';
import { jsonPieces } from '../text/json-pieces.ts';
import { CopyButton } from './copy.tsx';
import { Segmented } from './segmented.tsx';

/** A longer text would take too many elements, and is only shown as it is. */
const LONGEST_FORMATTED = 50_000;

/** `json` promises valid JSON, which can then also be read indented. */
export function CodeBlock({ title, text, json }: { title: string; text: string; json?: boolean }) {
  const [form, setForm] = useState<'formatted' | 'exact'>('formatted');
  const formatted = useMemo(
    () =>
      json && text.length <= LONGEST_FORMATTED
        ? jsonPieces(text).map((piece, index) =>
            piece.kind === 'plain' ? (
              piece.text
            ) : (
              <span key={index} className={`json-${piece.kind}`}>
                {piece.text}
              </span>
            ),
          )
        : undefined,
    [json, text],
  );
  return (
    <div className="code-block">
      <div className="code-head">
        <strong>{title}</strong>
        {formatted && (
          <Segmented
            label={`Form of ${title}`}
            choices={{ formatted: 'Formatted', exact: 'Exact' }}
            value={form}
            onChange={setForm}
          />
        )}
        <CopyButton text={text} what={title.toLowerCase()} />
      </div>
      <pre tabIndex={0} role="group" aria-label={title}>
        {(form === 'formatted' && formatted) || text}
      </pre>
    </div>
  );
}
