import type { Values } from '../ui/forms/form.js';
import { fromLocalField, formatTime } from '../format/time.js';

/** The API's filters, with their titles. The console's URLs use the same names. */
export const FILTER_TITLES = {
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
  includeRemoved: 'With removed tenants',
  replay: 'Matched by',
};

export type FilterName = keyof typeof FILTER_TITLES;
export type Filter = Partial<Record<FilterName, string>>;
export const FILTER_NAMES = Object.keys(FILTER_TITLES) as FilterName[];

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
    return text ? [{ name, title: FILTER_TITLES[name], text: isTime ? formatTime(text) : text }] : [];
  });
}

/** If a filter asks only for callbacks that have failed, returns the same filter for those that may yet fail. */
export function openInstead(filter: Filter): Filter | undefined {
  if (filter.status !== 'failed') return undefined;
  return { ...filter, status: 'open', endedFrom: undefined, endedTo: undefined };
}
