import { distance } from 'fastest-levenshtein';

// Works out which field a producer meant by an unknown name. A match makes the record invalid, so the rules are narrow:
// `tenantId`, `dealy` and `delayMs` match, while `orderId`, `time` and `paymentType` are taken to be the producer's own
// fields.

const MAX_LENGTH = 64;
const MAX_CACHED = 1000;
/** These words add nothing to a field's name when they stand before or after it. */
const PREFIX = /^(?:x|callback|webhook|notify|notification|request|event|message|http|target|retry|initial|extra)/;
const SUFFIX =
  /(?:ids?|uuid|name|key|code|slug|no|number|time|(?:in)?(?:ms|millis|milliseconds|secs?|seconds|mins?|minutes|hours|days))$/;
/** Common variants of the names that have two words. */
const VARIANTS: Partial<Record<string, RegExp>> = {
  deliverAt: /^deliver(?:after|on|date|y?time)$/,
  expiresAt: /^(?:expires?|expiry|expiration)(?:at|in|on|after|date)?$/,
  maxAttempts: /^max(?:imum)?(?:attempts|tries|retry|retries)$/,
  orderingKey: /^order(?:ing|key)$/,
};

/** `similarNames` for a fixed list of names, with a cache: a producer repeats its unknown fields in every record. */
export function similarNamesIn(names: readonly string[]): (written: string) => string[] {
  const answers = new Map<string, string[]>();
  return (written) => {
    const answer = answers.get(written) ?? similarNames(written, names);
    if (answers.size < MAX_CACHED && written.length <= MAX_LENGTH) answers.set(written, answer);
    return answer;
  };
}

/** Returns those of `names` that `written` misspells, or repeats with a word added. */
export function similarNames(written: string, names: readonly string[]): string[] {
  if (written.length > MAX_LENGTH) return [];
  const whole = written.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, '');
  const unprefixed = whole.replace(PREFIX, '');
  const stems = [...new Set([whole, unprefixed, whole.replace(SUFFIX, ''), unprefixed.replace(SUFFIX, '')])];
  return names.filter((name) =>
    stems.some((stem) => isSpellingOf(stem, name.toLowerCase()) || VARIANTS[name]?.test(stem)),
  );
}

function isSpellingOf(written: string, name: string): boolean {
  if (written === name || written === `${name}s`) return true;
  if (name.length < 3 || Math.abs(written.length - name.length) > 2) return false;
  const edits = distance(written, name);
  if (edits === 2 && lettersOf(written) === lettersOf(name)) return true;
  // One edit to a very short name, or to the first letter, often makes a different word: `act`, `relay`, `preference`.
  return name.length > 3 && written[0] === name[0] && edits <= (name.length < 8 ? 1 : 2);
}

const lettersOf = (word: string): string => word.split('').sort().join('');
