import { distance } from 'fastest-levenshtein';

// Which field a producer meant by a name that is not known. A match makes the record invalid, so the rules are narrow:
// `tenantId`, `dealy` and `delayMs` match, while `orderId`, `time` and `paymentType` are the producer's own.

const MAX_LENGTH = 64;
const MAX_REMEMBERED = 1000;
/** Words that add nothing to a field's name, before it and after it. */
const PREFIX = /^(?:x|callback|webhook|notify|notification|request|event|message|http|target|retry|initial|extra)/;
const SUFFIX =
  /(?:ids?|uuid|name|key|code|slug|no|number|time|(?:in)?(?:ms|millis|milliseconds|secs?|seconds|mins?|minutes|hours|days))$/;
/** Other ways to end the names that have two words. */
const VARIANTS: Partial<Record<string, RegExp>> = {
  deliverAt: /^deliver(?:after|on|date|y?time)$/,
  expiresAt: /^(?:expires?|expiry|expiration)(?:at|in|on|after|date)?$/,
  maxAttempts: /^max(?:imum)?(?:attempts|tries|retry|retries)$/,
  orderingKey: /^order(?:ing|key)$/,
};

/** `resembled` for one list of names. A producer repeats its unknown fields in every record, so answers are kept. */
export function resemblanceTo(names: readonly string[]): (written: string) => string[] {
  const answers = new Map<string, string[]>();
  return (written) => {
    const answer = answers.get(written) ?? resembled(written, names);
    if (answers.size < MAX_REMEMBERED && written.length <= MAX_LENGTH) answers.set(written, answer);
    return answer;
  };
}

/** Those of `names` that `written` is a misspelling of, or the same name with a word added. */
export function resembled(written: string, names: readonly string[]): string[] {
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
  // One edit turns a very short name into another word, and so does a new first letter: `act`, `relay`, `preference`.
  return name.length > 3 && written[0] === name[0] && edits <= (name.length < 8 ? 1 : 2);
}

const lettersOf = (word: string): string => word.split('').sort().join('');
