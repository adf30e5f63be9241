import type { ActivityWindow } from '../api/types.js';

/** The first is the default. */
export const WINDOWS = [
  { name: '15m', during: 'in the last 15 minutes' },
  { name: '1h', during: 'in the last hour' },
  { name: '6h', during: 'in the last 6 hours' },
  { name: '24h', during: 'in the last 24 hours' },
  { name: '7d', during: 'in the last 7 days' },
] as const satisfies { name: ActivityWindow; during: string }[];
