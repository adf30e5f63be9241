import { closest, distance } from 'fastest-levenshtein';

/** `deliver_at`, `DeliverAt` and `deliverAt` are one name. */
export function normalizeName(name: string): string {
  return name.replaceAll(/[_-]/g, '').toLowerCase();
}

/** Finds which of `names` is meant, however it is cased or joined. */
export function nameMatcher<Name extends string>(names: readonly Name[]): (written: string) => Name | undefined {
  const known = new Map<string, Name>(
    names.flatMap((name) => [[name, name] as const, [normalizeName(name), name] as const]),
  );
  return (written) => known.get(written) ?? known.get(normalizeName(written));
}

/** The name that `written` is probably a slip for. */
export function closestName(written: string, names: readonly string[]): string | undefined {
  const folded = normalizeName(written);
  const spellings = names.map(normalizeName);
  const best = closest(folded, spellings);
  const allowed = Math.min(3, Math.ceil(folded.length / 4));
  return distance(folded, best) <= allowed ? names[spellings.indexOf(best)] : undefined;
}
