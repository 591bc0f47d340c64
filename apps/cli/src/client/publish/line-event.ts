import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { messageOf } from '../failure.ts';
import { BadLine, type Line } from './lines.ts';

export interface LineEvent {
  line: number;
  endByte: number;
  json: string;
}

/**
 * Makes the reader of a run's lines, which answers undefined for a blank one. A line's text is only added to, so that
 * `data` keeps its bytes.
 */
export function eventReader(key: string, organization: string | undefined): (line: Line) => LineEvent | undefined {
  // The same for the same key and line, in the form of Godwit's own ids. Unlike those that the API would derive from
  // the key, they do not depend on where a batch begins, and they ascend, which keeps their index cheap to write.
  const idStem = `whe_0${hash('sha256', key).slice(0, 16)}`;

  return ({ number, bytes, endByte }) => {
    if (!isUtf8(bytes)) throw new BadLine(number, 'is not UTF-8: save the file in that encoding.');
    // A byte order mark counts as white space here.
    const text = bytes.toString().trim();
    if (text === '') return undefined;
    const event = parse(text, number);
    // Of two members with one name the last counts, so these also replace a null.
    let added = '';
    if ((event.id ?? null) === null) added += `,"id":"${idStem}${String(number).padStart(9, '0')}"`;
    if (organization && event.organization_id === undefined) added += `,"organization_id":"${organization}"`;
    else if (organization && event.organization_id !== organization)
      throw new BadLine(number, `is for another organization than --org ${organization}.`);
    return { line: number, endByte, json: `${text.slice(0, -1)}${added}}` };
  };
}

function parse(text: string, line: number): Record<string, unknown> {
  const form = 'Each line holds one whole event: {"organization_id":…,"type":…,"data":…}';
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    if (text.includes('}\r{')) throw new BadLine(line, 'holds several, parted by CR: end lines with LF or CRLF.');
    // The parser's own line number is not the file's.
    const reason = messageOf(error).replace(/ \(line \d+ column \d+\)$/, '');
    throw new BadLine(line, `is not JSON (${reason}). ${form}`);
  }
  if (!text.startsWith('{') || Object.keys(value as object).length === 0)
    throw new BadLine(line, `is not an event. ${form}`);
  return value as Record<string, unknown>;
}
