import { type ReactNode, useState } from 'react';
import { Empty } from '../ui/notice';

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => ReactNode;
}

interface Props<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string;
  readonly empty: string;
}

// Only one page is ever in the document, which keeps thousands of rows quick.
const PAGE_SIZE = 50;

export function Table<Row>({ label, columns, rows, keyOf, empty }: Props<Row>): ReactNode {
  const [wanted, setWanted] = useState(0);
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  const last = Math.ceil(rows.length / PAGE_SIZE) - 1;
  const page = Math.min(wanted, last);
  const shown = rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const first = page * PAGE_SIZE + 1;
  return (
    <div className="panel table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title }) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, cell }) => (
                <td key={title} data-title={title}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {last > 0 && (
        <div className="row end pager">
          <span className="muted small figure" role="status">
            {first.toLocaleString()}–{(first + shown.length - 1).toLocaleString()} of {rows.length.toLocaleString()}
          </span>
          <button aria-disabled={page === 0} onClick={() => setWanted(Math.max(0, page - 1))}>
            Previous
          </button>
          <button aria-disabled={page === last} onClick={() => setWanted(Math.min(last, page + 1))}>
            Next
          </button>
        </div>
      )}
    </div>
  );
}
