import { type Query, segments, withQuery } from '../src/links.js';

/** The paths of a callback and of an endpoint are the same in the pages and in the API. */
export const links = {
  callbacks: (filter?: Query) => withQuery('/', filter),
  callback: (id: string) => segments`/callbacks/${id}`,
  endpoints: '/endpoints',
  endpoint: (name: string) => segments`/endpoints/${name}`,
  eventTypes: '/event-types',
  guide: '/guide',
};
