import type { Settings } from './settings.js';

/** The path of `CALLBACKD_PUBLIC_URL`, such as `/callbackd`. It is empty if the console is at the root of its host. */
export function basePathOf({ publicUrl }: Pick<Settings, 'publicUrl'>): string {
  return publicUrl?.slice(new URL(publicUrl).origin.length) ?? '';
}

/** Some proxies remove the base path from a request's URL and some leave it, so the routes are served either way. */
export function withoutBasePath(url: string, basePath: string): string {
  if (!basePath || !url.startsWith(basePath)) return url;
  const rest = url.slice(basePath.length);
  if (rest.startsWith('/')) return rest;
  return rest === '' || rest.startsWith('?') ? `/${rest}` : url;
}
