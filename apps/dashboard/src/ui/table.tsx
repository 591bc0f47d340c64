import type { ReactNode } from 'react';

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ReactNode;
  /** A wide column takes the room that is left. The heading of actions is only read out. */
  kind?: 'wide' | 'number' | 'actions';
}

interface Props<Row> {
  label: string;
  rows: Row[];
  keyOf: (row: Row) => string;
  columns: Column<Row>[];
  empty?: ReactNode;
}

/** On a phone each row becomes a small card. A link of the class `row-link` makes its whole row clickable. */
export function Table<Row>({ label, rows, keyOf, columns, empty }: Props<Row>) {
  if (rows.length === 0) return empty;
  return (
    <div className="card table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ name, kind }) => (
              <th key={name} className={kind}>
                <span>{name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ name, kind, cell }) => (
                <td key={name} className={kind} data-name={name}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
