import type { MouseEvent, ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import styles from './table.module.css';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  align?: 'end';
  /** The column holds sentences, and gets the most room. */
  wide?: boolean;
  /**
   * On a phone, `corner` puts the cell beside the first one with no title, as suits a badge, and `hidden` leaves it
   * out.
   */
  phone?: 'corner' | 'hidden';
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string;
  /** Makes the first cell a link, and the whole row clickable. */
  linkOf?: (row: Row) => string;
}

/** On a phone each row becomes a small card, headed by its first cell. */
export function Table<Row>({ label, columns, rows, keyOf, linkOf }: Props<Row>) {
  const navigate = useNavigate();
  const open = (event: MouseEvent, row: Row) => {
    const hasOwnMeaning = (event.target as Element).closest('a, button') || getSelection()?.toString();
    if (linkOf && !hasOwnMeaning) void navigate(linkOf(row));
  };
  return (
    <table className={styles.table} aria-label={label} data-linked={linkOf !== undefined}>
      <thead>
        <tr>
          {columns.map(({ title, align }) => (
            <th key={title} scope="col" data-align={align}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)} onClick={(event) => open(event, row)}>
            {columns.map(({ title, cell, align, wide, phone }, index) => (
              <td key={title} data-title={title} data-align={align} data-wide={wide} data-phone={phone}>
                {index === 0 && linkOf ? <Link to={linkOf(row)}>{cell(row)}</Link> : <div>{cell(row)}</div>}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function TwoLines({ first, second }: { first: ReactNode; second?: ReactNode }) {
  return (
    <>
      <span className={styles.first}>{first}</span>
      {second && <span className={styles.second}>{second}</span>}
    </>
  );
}

export const NOTHING = <span className="muted">—</span>;
