export type Query = Partial<Record<string, string | null>>;

/** A template tag for paths. It encodes each inserted value, so that the value stays one segment. */
export function segments(fixed: TemplateStringsArray, ...values: string[]): string {
  return String.raw(fixed, ...values.map(encodeURIComponent));
}

export function toParams(query: Query): URLSearchParams {
  return new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

export function withQuery(path: string, query: Query = {}): string {
  const params = toParams(query);
  return params.size > 0 ? `${path}?${params}` : path;
}

/** The console's own URLs. People share them, so they must stay as stable as the API's. */
export const links = {
  search: (filter?: Query) => withQuery('/callbacks', filter),
  /** Exactly the callbacks of one row of destinations. */
  callbacksTo: ({ tenant, endpoint, host }: { tenant: string; endpoint: string | null; host: string }, more?: Query) =>
    withQuery('/callbacks', { tenant, endpoint, urlHost: endpoint ? null : host, ...more }),
  callback: ({ id, tenant }: { id: string; tenant: string }) => withQuery(segments`/callbacks/${id}`, { tenant }),
  destinations: (filter?: Query) => withQuery('/destinations', filter),
  rejections: (filter?: Query) => withQuery('/rejections', filter),
  replays: () => '/replays',
  newReplay: (filter?: Query) => withQuery('/replays/new', filter),
  replay: (id: string) => segments`/replays/${id}`,
  erasures: () => '/erasures',
  newErasure: () => '/erasures/new',
  erasure: (id: string) => segments`/erasures/${id}`,
  audit: (filter?: Query) => withQuery('/audit', filter),
  keys: () => '/keys',
  tenants: () => '/tenants',
  tenant: (tenant: string) => segments`/tenants/${tenant}`,
};
