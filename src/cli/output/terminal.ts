import { once } from 'node:events';
import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

/** Control characters, line separators, and the marks that reorder text on screen. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Escapes untrusted text for a terminal. The escapes are JSON's, so JSON stays valid. */
export function printable(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function styled(text: string, style?: Style): string {
  const safe = printable(text);
  return style && process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, safe) : safe;
}

/** Prints one line of the command's result to standard output. Only the `print…` functions write there. */
export function print(text = '', style?: Style): void {
  console.log(styled(text, style));
}

/** Prints whole lines of a format that does its own escaping, and waits for a slow reader. */
export async function printDocument(text: string): Promise<void> {
  // The reader may have closed the pipe, as `head` does.
  if (!process.stdout.write(text)) await once(process.stdout, 'drain').catch(() => process.exit());
}

/** Prints one line for the user to standard error, which keeps it out of a pipe. */
export function printNote(text: string): void {
  console.error(printable(text));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

export function statusStyle(status: string): Style | undefined {
  if (status === 'delivered') return 'green';
  if (status === 'failed' || status === 'rejected' || status === 'expired') return 'red';
  return status === 'retrying' ? 'yellow' : undefined;
}

/** Waits for output to be written. A pipe takes 64 KiB at a time, and exiting would drop the rest. */
export async function flushOutput(): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    // The reader may have closed the pipe, as `head` does.
    stream.on('error', () => {});
    if (stream.writableLength > 0) await new Promise((resolve) => stream.write('', resolve));
  }
}
