export const count = (value: number): string => value.toLocaleString('en-US');

/** Formats a number as in `1.2K`, for where there is little room. */
export const compact = (value: number): string => value.toLocaleString('en-US', { notation: 'compact' });

export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** A share that is above zero is never rounded to 0%, and one that is below the whole never to 100%. */
export function percent(part: number, whole: number): string {
  if (part === 0) return '0%';
  return part >= whole ? '100%' : `${Math.min(99.9, Math.max(0.1, Number(((part / whole) * 100).toFixed(1))))}%`;
}

export const sum = <T>(items: T[], valueOf: (item: T) => number): number =>
  items.reduce((total, item) => total + valueOf(item), 0);
