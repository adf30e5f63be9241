import type { Values } from '../ui/forms/form.js';
import { fromLocalField, formatTime } from '../format/time.js';

/** The API's filters, with their titles. The console's URLs use the same names. */
const TITLES = {
  q: 'Search',
  status: 'Status',
  tenant: 'Tenant',
  type: 'Type',
  host: 'Host',
  reference: 'Reference',
  id: 'Id',
  webhookId: 'webhook-id',
  from: 'From',
  to: 'Before',
};

export type FilterName = keyof typeof TITLES;
export type Filter = Partial<Record<FilterName, string>>;
export const FILTER_NAMES = Object.keys(TITLES) as FilterName[];

export const STATUS_CHOICES = [
  ['open', 'Open'],
  ['delivered', 'Delivered'],
  ['failed', 'Failed'],
  ['expired', 'Expired'],
  ['cancelled', 'Cancelled'],
  ['unrouted', 'Unrouted'],
] as const;

/** Reads a filter from a form's values. */
export function filterOf(values: Values): Filter {
  const filter = Object.fromEntries(FILTER_NAMES.map((name) => [name, values[name]]));
  return { ...filter, from: fromLocalField(values.from), to: fromLocalField(values.to) };
}

/** Lists each condition that is set, formatted for display. */
export function conditionsOf(filter: Partial<Record<FilterName, string | string[]>>) {
  return FILTER_NAMES.flatMap((name) => {
    const text = [filter[name] ?? []].flat().join(', ');
    const isTime = (name === 'from' || name === 'to') && !Number.isNaN(Date.parse(text));
    return text ? [{ name, title: TITLES[name], text: isTime ? formatTime(text) : text }] : [];
  });
}
