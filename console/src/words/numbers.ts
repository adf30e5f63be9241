export const count = (value: number): string => value.toLocaleString('en-US');

/** `1.2K`, where there is little room. */
export const compact = (value: number): string => value.toLocaleString('en-US', { notation: 'compact' });

export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** Never rounds some to none, or most to all. */
export function percent(part: number, whole: number): string {
  if (part === 0) return '0%';
  return part >= whole ? '100%' : `${Math.min(99.9, Math.max(0.1, Number(((part / whole) * 100).toFixed(1))))}%`;
}

export const sum = <T>(items: T[], valueOf: (item: T) => number): number =>
  items.reduce((total, item) => total + valueOf(item), 0);
