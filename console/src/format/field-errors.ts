import { ApiError } from '../api/api-error.js';

// The API names a field by its path, such as `signing.secrets.0`. A screen has to use its own words for it.

/** Any other field is called by the last word of its path. */
const LABELS: Partial<Record<string, string>> = {
  url: 'URL',
  ratePerSecond: 'Rate a second',
  allowHosts: 'Allowed hosts',
  allowNetworks: 'More networks',
  auth: 'Authentication',
  'auth.type': 'Authentication',
  'auth.username': 'User',
  'auth.tokenUrl': 'Token URL',
  signing: 'Signature',
  'signing.scheme': 'Signature',
  'signing.secrets': 'Signing secret',
  tls: 'TLS',
  'tls.ca': 'Trusted authority',
  'tls.cert': 'Client certificate',
  'tls.key': 'Client key',
  rewriteUrl: 'URL prefix',
  'rewriteUrl.from': 'URL prefix',
  'rewriteUrl.to': 'New URL prefix',
  filter: 'The filter',
  from: 'Requested from',
  to: 'Requested before',
  endedTo: 'Ended before',
  deliverAt: 'Next attempt',
  expiresAt: 'Expiry',
  q: 'Search',
};

/** Advice on writing JSON, with what it means in a form. */
const ADVICE: [RegExp, string][] = [
  [/write null for no limit/, 'leave it empty for no limit'],
  [/write null for (?:each|one of the two)/, 'remove one of them'],
  [/write "auth": null/, 'choose no authentication'],
  [/write each secret anew or as null/, 'replace or remove each of them'],
  [
    /stands for a stored secret, but there is none to be used here; write the secret/,
    'has *** where no secret is stored; write the secret itself',
  ],
  [/, or \*\*\* alone to keep the stored one/, ''],
  [/give each type by itself/, 'separate types with commas'],
  [/(?<=is set by |and )auth\b/, 'the authentication'],
];
const FIELD_IN_TEXT =
  /\b(?:auth\.(?:username|password|token|tokenUrl|clientSecret)|tls\.(?:ca|cert|key)|signing\.secrets\.\d|headers\.[\w-]+|rewriteUrl\.(?:from|to)|allowHosts|allowNetworks|endedFrom|expiresAt|deliverAt|clientId|clientSecret|(?<=must be after )from)(?![\w-]|\.\w)/g;

export function fieldLabel(field: string): string {
  const path = field.replace(/^filter\./, '').replace(/\.(?:\d+|new)$/, '');
  if (path.startsWith('headers.')) return `Header ${path.slice('headers.'.length)}`;
  const words = path
    .split('.')
    .at(-1)!
    .replaceAll(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return LABELS[path] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** Rewords what the API says about a field. What it quotes of the user's own text stays as it is. */
function inScreenWords(detail: string): string {
  const advised = ADVICE.reduce((text, [pattern, words]) => text.replace(pattern, words), detail);
  return advised
    .split(/("[^"]*")/)
    .map((part, index) => (index % 2 ? part : part.replaceAll(FIELD_IN_TEXT, (field) => `“${fieldLabel(field)}”`)))
    .join('');
}

/** The error for fields that are wrong. Its message has a sentence for each, and a form shows each by its control. */
export function invalidFields(...errors: ApiError['fields']): ApiError {
  const fields = errors.map(({ field, detail }) => ({ field, detail: inScreenWords(detail) }));
  const sentences = fields.map(({ field, detail }) => `${fieldLabel(field)}: ${detail}.`);
  return new ApiError(400, [...new Set(sentences)].join(' '), fields);
}
