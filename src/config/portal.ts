// The sections `portal` and `eventTypes` of callbackd.yaml.
import { readFileSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import { z } from 'zod';
import { FieldError, field } from '../contract/fields/field-error.js';
import { closedObject } from '../contract/fields/object.js';
import { text } from '../contract/fields/text.js';
import { MAX_NAME_LENGTH, MAX_TEXT_LENGTH } from '../domain/callback/limits.js';
import type { YamlFile } from './yaml-file.js';

const MAX_LOGO_BYTES = 256 * 1024;
const MAX_DESCRIPTION_LENGTH = 2000;
const IMAGE_TYPES: Partial<Record<string, string>> = {
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.webp': 'image/webp',
};

const color = field(
  z.union([z.string(), z.number()], 'is not a colour; write one in quotes, such as "#0f766e"'),
  (written) => {
    // YAML has already made a number of digits such as 001122, and lost its zeros.
    const digits = typeof written === 'string' ? /^#?([\da-f]{3}|[\da-f]{6})$/i.exec(written.trim())?.[1] : undefined;
    if (!digits) return new FieldError('is not a colour in hex; write one in quotes, such as "#0f766e"');
    return `#${digits.length === 3 ? digits.replaceAll(/./g, '$&$&') : digits}`.toLowerCase();
  },
);

/** It goes into a Content-Security-Policy header, so nothing but an origin may pass. */
const ancestor = field(z.string('is not text; write an origin such as https://dashboard.example'), (written) => {
  const source = written.trim().replace(/\/$/, '').toLowerCase();
  if (/^'?self'?$/.test(source)) return "'self'";
  return /^https?:\/\/(?:\*\.)?[a-z\d-]+(?:\.[a-z\d-]+)*(?::(?:\d+|\*))?$/.test(source)
    ? source
    : new FieldError(
        'is not an origin; write one with no path, such as https://dashboard.example or https://*.pay.example',
      );
});

export const portalSchema = closedObject(
  {
    name: text(MAX_NAME_LENGTH).optional().describe("The platform's name, as merchants know it"),
    logo: z
      .string('is not text; write a path or a URL')
      .trim()
      .optional()
      .describe('An image: a path from this file, or a URL'),
    color: color.optional().describe('The brand colour, in hex'),
    frameAncestors: z
      .preprocess(
        (written) => (typeof written === 'string' ? written.trim().split(/[\s,]+/) : written),
        z.array(ancestor, 'is not a list of origins'),
      )
      .optional()
      .describe('The origins whose pages may show the portal in a frame. None if left out'),
  },
  '{name: Acme Pay, color: "#0f766e"}',
);

const eventTypeSchema = closedObject(
  {
    description: text(MAX_DESCRIPTION_LENGTH).optional().describe('When it is sent, for a merchant to read'),
    example: z.unknown().optional().describe("A test's body. Text is sent as it is, and anything else as JSON"),
    contentType: text(MAX_TEXT_LENGTH).optional().describe("The example's, if it is not JSON"),
  },
  '{description: An order was paid, example: {order: "1001"}}',
);

export const eventTypesSchema = z.record(
  z.string(),
  eventTypeSchema.nullable(),
  'is not a map; write each event type under its name',
);

export type EventType = z.output<typeof eventTypeSchema>;

export interface PortalConfig {
  name?: string;
  /** An http, https or data URL. */
  logo?: string;
  color?: string;
  frameAncestors: string[];
  eventTypes: ReadonlyMap<string, EventType>;
}

export const PLAIN_PORTAL: PortalConfig = { frameAncestors: [], eventTypes: new Map() };

interface Written {
  portal?: z.output<typeof portalSchema>;
  eventTypes?: z.output<typeof eventTypesSchema>;
}

export function resolvePortal({ portal = {}, eventTypes = {} }: Written, file: YamlFile, path: string): PortalConfig {
  // To YAML, an unquoted colour is a comment, which would leave the portal in its plain look for no visible reason.
  if (portal.color === undefined && file.document.hasIn(['portal', 'color'])) {
    throw file.faultAt(
      ['portal', 'color'],
      'is empty, since # starts a comment; write it in quotes, such as "#0f766e"',
    );
  }
  const wildcard = Object.keys(eventTypes).find((name) => name.includes('*'));
  if (wildcard !== undefined) throw file.faultAt(['eventTypes', wildcard], 'has a *; list each type by its whole name');
  return {
    ...portal,
    logo: portal.logo && logoUrl(portal.logo, file, dirname(path)),
    frameAncestors: portal.frameAncestors ?? [],
    eventTypes: new Map(Object.entries(eventTypes).map(([name, type]) => [name, type ?? {}])),
  };
}

function logoUrl(written: string, file: YamlFile, folder: string): string {
  const fault = (problem: string): Error => file.faultAt(['portal', 'logo'], problem);
  if (written.startsWith('data:image/')) return written;
  if (/^https?:/i.test(written)) {
    const url = URL.parse(written);
    // Its origin goes into a Content-Security-Policy header.
    if (url && /^[a-z\d.-]+$/.test(url.hostname)) return url.href;
    throw fault('is not a URL; write one such as https://pay.example/logo.svg');
  }
  const type = IMAGE_TYPES[extname(written).toLowerCase()];
  if (!type)
    throw fault(
      `is not an image; write a URL, or the path of a file that ends in ${Object.keys(IMAGE_TYPES).join(', ')}`,
    );
  let bytes: Buffer;
  try {
    bytes = readFileSync(resolve(folder, written));
  } catch (error) {
    throw fault(`can't be read (${(error as NodeJS.ErrnoException).code}); write its path from this file's folder`);
  }
  if (bytes.length > MAX_LOGO_BYTES)
    throw fault(`is over the limit of ${MAX_LOGO_BYTES / 1024} KiB; use a smaller image`);
  return `data:${type};base64,${bytes.toString('base64')}`;
}
