import stringWidth from 'string-width';
import { printable, type Style, styled } from './terminal.js';

type Text = string | number | null | undefined;
export type Cell = Text | { text: Text; style?: Style };

const GAP = '  ';

/** Prints rows in columns, with numbers aligned to the right. A column that is empty in every row is left out. */
export function printTable(head: string[] | undefined, rows: Cell[][]): void {
  const body = rows.map((row) => row.map((cell) => (typeof cell === 'object' && cell ? cell : { text: cell })));
  const lines = head ? [head.map((text) => ({ text, style: 'dim' as const })), ...body] : body;
  const shown = (text: Text): string => printable(String(text ?? '-'));

  const columns = (lines[0] ?? []).flatMap((_, index) => {
    const texts = body.map((row) => row[index]?.text).filter((text) => text != null);
    if (texts.length === 0) return [];
    const width = lines.reduce((widest, row) => Math.max(widest, stringWidth(shown(row[index]?.text))), 0);
    return { index, width, numeric: texts.every((text) => typeof text === 'number') };
  });

  for (const row of lines) {
    const cells = columns.map(({ index, width, numeric }) => {
      const { text, style }: { text?: Text; style?: Style } = row[index] ?? {};
      const padding = ' '.repeat(width - stringWidth(shown(text)));
      return numeric ? padding + styled(shown(text), style) : styled(shown(text), style) + padding;
    });
    console.log(cells.join(GAP).trimEnd());
  }
}

/** Prints the named values that are present, one on each line. */
export function printFields(named: [name: string, value: Cell][]): void {
  const present = named.filter(([, value]) => value != null && value !== '');
  printTable(
    undefined,
    present.map(([text, value]) => [{ text, style: 'dim' }, typeof value === 'number' ? String(value) : value]),
  );
}
