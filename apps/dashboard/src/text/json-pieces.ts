export interface Piece {
  kind: 'key' | 'string' | 'literal' | 'plain';
  text: string;
}

const TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
/** Without a limit, the indentation of deep nesting would grow with the square of the text. */
const DEEPEST_INDENT = 32;

/** Indents valid JSON without parsing it, so that numbers, escapes and the order of keys stay as they were written. */
export function jsonPieces(json: string): Piece[] {
  const tokens = json.match(TOKEN) ?? [];
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  return tokens.map((text, index): Piece => {
    if (text.startsWith('"')) return { kind: tokens[index + 1] === ':' ? 'key' : 'string', text };
    if (text === '{' || text === '[') {
      depth++;
      return { kind: 'plain', text: text + newLine() };
    }
    if (text === '}' || text === ']') {
      depth--;
      return { kind: 'plain', text: newLine() + text };
    }
    if (text === ',') return { kind: 'plain', text: text + newLine() };
    if (text === ':') return { kind: 'plain', text: ': ' };
    return /^[{[]/.test(text) ? { kind: 'plain', text: text.replace(/\s+/, '') } : { kind: 'literal', text };
  });
}
