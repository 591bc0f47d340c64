/** How each kind of value is written into PostgreSQL's binary formats, which neither side has to escape or parse. */
const types = {
  text: {
    oid: 25,
    bytes: (value: string) => Buffer.byteLength(value),
    write: (to, at, value: string) => to.write(value, at),
  },
  bytea: { oid: 17, bytes: (value: Buffer) => value.length, write: (to, at, value: Buffer) => value.copy(to, at) },
  bool: { oid: 16, bytes: () => 1, write: (to, at, value: boolean) => to.writeUInt8(Number(value), at) - at },
  int4: { oid: 23, bytes: () => 4, write: (to, at, value: number) => to.writeInt32BE(value, at) - at },
  int8: { oid: 20, bytes: () => 8, write: (to, at, value: number) => writeInt64(to, at, value) },
  /** From milliseconds since the Unix epoch; PostgreSQL counts microseconds since 2000. */
  timestamptz: {
    oid: 1184,
    bytes: () => 8,
    write: (to, at, value: number) => writeInt64(to, at, (value - Date.UTC(2000, 0)) * 1000),
  },
} satisfies Record<string, Codec<never>>;

interface Codec<Value> {
  oid: number;
  bytes: (value: Value) => number;
  /** Answers the number of bytes written. */
  write: (to: Buffer, at: number, value: Value) => number;
}

type Types = typeof types;

/** For each column name: its type, and how to get it from a row. */
export type Columns<Row> = Record<
  string,
  { [T in keyof Types]: [T, (row: Row) => Parameters<Types[T]['write']>[2] | null | undefined] }[keyof Types]
>;

export interface RowSet {
  /** For a FROM clause. The rows are called `given`, and take the first parameters. */
  sql: string;
  names: string;
  parameters: Buffer[];
}

/** Any number of rows as one table expression, with one array parameter a column. */
export function rowSet<Row>(rows: readonly Row[], columns: Columns<Row>): RowSet {
  const entries = Object.values(columns);
  const names = Object.keys(columns).join(', ');
  return {
    sql: `unnest(${entries.map(([type], index) => `$${index + 1}::${type}[]`).join(', ')}) AS given (${names})`,
    names,
    parameters: entries.map(([type, read]) =>
      binaryArray(types[type] as Codec<unknown>, rows.map(read as (row: Row) => unknown)),
    ),
  };
}

const COPY_START = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
const COPY_END = -1;

/** The rows in the binary format of `COPY`. */
export function binaryRows<Row>(rows: readonly Row[], columns: Columns<Row>): Buffer {
  const fields = Object.values(columns).map(([type, read]) => ({
    codec: types[type] as Codec<unknown>,
    values: rows.map(read as (row: Row) => unknown),
  }));
  const size = fields.reduce((sum, { codec, values }) => sum + sizeOf(codec, values), 0);
  const copy = Buffer.allocUnsafe(COPY_START.length + size + 2 * (rows.length + 1));
  let at = COPY_START.copy(copy);
  for (let row = 0; row < rows.length; row++) {
    at = copy.writeInt16BE(fields.length, at);
    for (const { codec, values } of fields) at = writeValue(codec, values[row], copy, at);
  }
  copy.writeInt16BE(COPY_END, at);
  return copy;
}

function binaryArray(codec: Codec<unknown>, values: unknown[]): Buffer {
  const header = [1 /* dimension */, 1 /* may hold nulls */, codec.oid, values.length, 1 /* first index */];
  const array = Buffer.allocUnsafe(4 * header.length + sizeOf(codec, values));
  let at = 0;
  for (const word of header) at = array.writeInt32BE(word, at);
  for (const value of values) at = writeValue(codec, value, array, at);
  return array;
}

function sizeOf({ bytes }: Codec<unknown>, values: unknown[]): number {
  let size = 4 * values.length;
  for (const value of values) if (value !== null && value !== undefined) size += bytes(value);
  return size;
}

/** Its length, or -1 for null, and then its bytes. Answers where it ends. */
function writeValue({ write }: Codec<unknown>, value: unknown, to: Buffer, at: number): number {
  const length = value === null || value === undefined ? -1 : write(to, at + 4, value);
  return to.writeInt32BE(length, at) + Math.max(length, 0);
}

function writeInt64(to: Buffer, at: number, value: number): number {
  to.writeInt32BE(Math.floor(value / 2 ** 32), at);
  to.writeUInt32BE(value >>> 0, at + 4);
  return 8;
}
