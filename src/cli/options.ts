import { Command, InvalidArgumentError } from 'commander';

export interface JsonOption {
  json?: boolean;
}

/** Defines a command for operators. Each of them takes `--json`. */
export function operatorCommand(name: string, summary: string, description: string): Command {
  return new Command(name).summary(summary).description(description).option('--json', 'print JSON');
}

export function examples(...lines: string[]): string {
  return ['', 'Examples:', ...lines.map((line) => `  callbackd ${line}`)].join('\n');
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Write a whole number above 0, in digits alone.');
  return Number(text);
}

/** Refuses an empty value, so that an unset shell variable does not widen a filter to everything. */
export function nonEmpty(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty; give a value, or leave it out.');
  return text;
}
