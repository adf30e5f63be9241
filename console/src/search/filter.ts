import type { Values } from '../ui/forms/form.js';
import { fromLocalField, formatTime } from '../format/time.js';

/** The API's filters, with their titles. The console's URLs use the same names. */
const TITLES = {
  q: 'Search',
  status: 'Status',
  tenant: 'Tenant',
  type: 'Type',
  endpoint: 'Endpoint',
  host: 'Host',
  urlHost: 'Own URL at',
  reference: 'Reference',
  id: 'Id',
  webhookId: 'webhook-id',
  from: 'Requested from',
  to: 'Requested before',
  endedFrom: 'Ended from',
  endedTo: 'Ended before',
  replay: 'Replay',
  includeRemoved: 'With removed tenants',
};

export type FilterName = keyof typeof TITLES;
export type Filter = Partial<Record<FilterName, string>>;
export const FILTER_NAMES = Object.keys(TITLES) as FilterName[];

const TIME_FILTERS: FilterName[] = ['from', 'to', 'endedFrom', 'endedTo'];
/** The filters that `FilterFields` has a field for. */
export const FORM_FILTERS: FilterName[] = ['tenant', 'type', 'endpoint', 'host', ...TIME_FILTERS];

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
  return Object.fromEntries(
    FILTER_NAMES.map((name) => [name, TIME_FILTERS.includes(name) ? fromLocalField(values[name]) : values[name]]),
  );
}

/** Lists each condition that is set, formatted for display. */
export function conditionsOf(filter: Partial<Record<FilterName, string | string[] | boolean>>) {
  return FILTER_NAMES.flatMap((name) => {
    const text = [filter[name] ?? []].flat().join(', ');
    const isTime = TIME_FILTERS.includes(name) && !Number.isNaN(Date.parse(text));
    return text ? [{ name, title: TITLES[name], text: isTime ? formatTime(text) : text }] : [];
  });
}
