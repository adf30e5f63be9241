import { Command, InvalidArgumentError } from 'commander';

export interface JsonOption {
  json?: boolean;
}

/** An operator's command. Each takes `--json`. */
export function operatorCommand(name: string, summary: string, description: string): Command {
  return new Command(name).summary(summary).description(description).option('--json', 'print JSON');
}

export function examples(...lines: string[]): string {
  return ['', 'Examples:', ...lines.map((line) => `  callbackd ${line}`)].join('\n');
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Write a whole number above 0, in digits alone.');
  return Number(text);
}

/** An unset shell variable must not widen a filter to everything. */
export function filled(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty; give a value, or leave it out.');
  return text;
}
