import { ApiError } from '../api/api-error.js';
import { FILTER_TITLES } from './filter.js';

const LABELS: Partial<Record<string, string>> = {
  ...FILTER_TITLES,
  filter: 'The filter',
  'rewriteUrl.from': 'Replace the URL prefix',
  'rewriteUrl.to': 'With',
  ratePerSecond: 'Callbacks a second',
};

/** Rethrows the error of a search, a replay or an erasure with the labels on the screen in place of the API's names. */
export function inScreenWords(error: Error): never {
  if (!(error instanceof ApiError) || error.fields.length === 0) throw error;
  const fields = error.fields.map(({ field, detail }) => ({
    field: field.replace(/^filter\.|\.\d+$/g, ''),
    detail: detail.replace(/(?<=^must be after )\w+$/, (name) => `“${LABELS[name] ?? name}”`),
  }));
  const message = fields.map(({ field, detail }) => `${LABELS[field] ?? field}: ${detail}.`).join(' ');
  throw new ApiError(error.status, message, fields);
}
