import { MASK, withoutSecrets } from '../../../../src/domain/secrets/mask.js';

// The API shows a URL with `***` for its password and for each credential in its query. The form shows the URL without
// them and each of them as a row, so these functions take a URL apart and put it together again.

const MASKED = /(?<=\/\/)([^/?#@]*)\*{3}@|([^=?&;#]*)=\*{3}(?=[&#]|$)/g;
/** Long enough to count as a credential under any name. No URL holds a space. */
const REMOVED = 'this secret has been removed';

/** A URL's password has the user that comes before it, with its colon. Any other secret has its parameter's name. */
export type UrlSecret = { user: string; parameter?: undefined } | { parameter: string; user?: undefined };

export function secretsIn(masked: string): UrlSecret[] {
  return [...masked.matchAll(MASKED)].map(([, user, parameter]) =>
    user === undefined ? { parameter: parameter! } : { user },
  );
}

export const visibleUrl = (masked: string): string => withoutSecrets(masked, () => false);

/** `secrets` has for each mask a new value, the mask itself to keep the stored one, or null to remove it. */
export function composeUrl(masked: string, typed: string, secrets: (string | null)[]): string {
  const values = secrets.map((secret) => secret?.replaceAll(/[\s&#@/?]/g, encodeURIComponent) ?? REMOVED);
  const whole = typed === visibleUrl(masked) ? inPlace(masked, values) : appended(masked, typed, values);
  return withoutSecrets(whole, (secret) => secret !== REMOVED);
}

function inPlace(masked: string, values: string[]): string {
  let index = 0;
  return masked.replaceAll(MASKED, (match) => match.replace(MASK, () => values[index++]!));
}

/** A secret that is typed into the URL itself takes the place of the stored one. */
function appended(masked: string, typed: string, values: string[]): string {
  const [start = '', ...fragment] = typed.split('#');
  const typedNames = new URLSearchParams(start.split('?')[1]);
  let url = start;
  for (const [index, { user, parameter }] of secretsIn(masked).entries()) {
    if (user === undefined) {
      if (!typedNames.has(parameter)) url += `${url.includes('?') ? '&' : '?'}${parameter}=${values[index]}`;
    } else if (!/\/\/[^/?]*@/.test(url)) url = url.replace('//', () => `//${user}${values[index]}@`);
  }
  return [url, ...fragment].join('#');
}
