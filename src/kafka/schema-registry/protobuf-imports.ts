import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

// Confluent's serializers never register these files, and expect every reader to have them.

const googleType = (definitions: string): string => `syntax = "proto3"; package google.type; ${definitions}`;
const confluentType = (definitions: string): string => `syntax = "proto3"; package confluent.type; ${definitions}`;

/** Each argument is the type and name of fields that are numbered from 1. */
const message = (name: string, ...fields: string[]): string =>
  `message ${name} { ${fields.map((field, index) => `${field} = ${index + 1};`).join(' ')} }`;
const fieldsOf = (type: string, names: string): string[] => names.split(' ').map((name) => `${type} ${name}`);
/** The symbols are numbered from 0. */
const enumeration = (name: string, symbols: string): string =>
  `enum ${name} { ${symbols
    .split(' ')
    .map((symbol, index) => `${symbol} = ${index};`)
    .join(' ')} }`;

const GOOGLE_TYPES = {
  calendar_period: enumeration(
    'CalendarPeriod',
    'CALENDAR_PERIOD_UNSPECIFIED DAY WEEK FORTNIGHT MONTH QUARTER HALF YEAR',
  ),
  color: `import "google/protobuf/wrappers.proto";
    ${message('Color', ...fieldsOf('float', 'red green blue'), 'google.protobuf.FloatValue alpha')}`,
  date: message('Date', ...fieldsOf('int32', 'year month day')),
  datetime: `import "google/protobuf/duration.proto";
    message DateTime {
      int32 year = 1; int32 month = 2; int32 day = 3; int32 hours = 4; int32 minutes = 5; int32 seconds = 6; int32 nanos = 7;
      oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; }
    }
    ${message('TimeZone', ...fieldsOf('string', 'id version'))}`,
  dayofweek: enumeration(
    'DayOfWeek',
    'DAY_OF_WEEK_UNSPECIFIED MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY',
  ),
  decimal: message('Decimal', 'string value'),
  expr: message('Expr', ...fieldsOf('string', 'expression title description location')),
  fraction: message('Fraction', ...fieldsOf('int64', 'numerator denominator')),
  interval: `import "google/protobuf/timestamp.proto";
    ${message('Interval', ...fieldsOf('google.protobuf.Timestamp', 'start_time end_time'))}`,
  latlng: message('LatLng', ...fieldsOf('double', 'latitude longitude')),
  localized_text: message('LocalizedText', ...fieldsOf('string', 'text language_code')),
  money: message('Money', 'string currency_code', 'int64 units', 'int32 nanos'),
  month: enumeration(
    'Month',
    'MONTH_UNSPECIFIED JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER',
  ),
  phone_number: `message PhoneNumber {
      ${message('ShortCode', ...fieldsOf('string', 'region_code number'))}
      oneof kind { string e164_number = 1; ShortCode short_code = 2; }
      string extension = 3;
    }`,
  postal_address: message(
    'PostalAddress',
    'int32 revision',
    ...fieldsOf(
      'string',
      'region_code language_code postal_code sorting_code administrative_area locality sublocality',
    ),
    ...fieldsOf('repeated string', 'address_lines recipients'),
    'string organization',
  ),
  quaternion: message('Quaternion', ...fieldsOf('double', 'x y z w')),
  timeofday: message('TimeOfDay', ...fieldsOf('int32', 'hours minutes seconds nanos')),
};

const FILES = new Map([
  ...Object.entries(GOOGLE_TYPES).map(([name, text]) => [`google/type/${name}.proto`, googleType(text)] as const),
  ['confluent/type/decimal.proto', confluentType(message('Decimal', 'bytes value', 'uint32 precision', 'int32 scale'))],
  ['confluent/types/decimal.proto', 'syntax = "proto3"; import public "confluent/type/decimal.proto";'],
  ['confluent/type/variant.proto', confluentType(message('Variant', ...fieldsOf('bytes', 'metadata value')))],
]);

/** protobufjs ships these as text. It has the other files of google/protobuf built in. */
const IN_PROTOBUFJS = /^google\/protobuf\/(?:api|descriptor|source_context|type)\.proto$/;

/** The text of a file that a schema may import with no reference to it. */
export function standardImport(path: string): string | undefined {
  if (!IN_PROTOBUFJS.test(path)) return FILES.get(path);
  return readFileSync(createRequire(import.meta.url).resolve(`protobufjs/${path}`), 'utf8');
}
