/** How each kind of value is written into PostgreSQL's binary array format, which neither side has to escape or parse. */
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

function binaryArray({ oid, bytes, write }: Codec<unknown>, values: unknown[]): Buffer {
  const header = [1 /* dimension */, 1 /* may hold nulls */, oid, values.length, 1 /* first index */];
  let size = 4 * (header.length + values.length);
  for (const value of values) if (value !== null && value !== undefined) size += bytes(value);

  const array = Buffer.allocUnsafe(size);
  let at = 0;
  for (const word of header) at = array.writeInt32BE(word, at);
  for (const value of values) {
    const length = value === null || value === undefined ? -1 : write(array, at + 4, value);
    at = array.writeInt32BE(length, at) + Math.max(length, 0);
  }
  return array;
}

function writeInt64(to: Buffer, at: number, value: number): number {
  to.writeInt32BE(Math.floor(value / 2 ** 32), at);
  to.writeUInt32BE(value >>> 0, at + 4);
  return 8;
}
