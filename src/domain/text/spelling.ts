import { closest, distance } from 'fastest-levenshtein';

/** Makes `deliver_at`, `DeliverAt` and `deliverAt` the same name. */
export function normalizeName(name: string): string {
  return name.replaceAll(/[_-]/g, '').toLowerCase();
}

/** Returns a function that finds which of `names` is meant, whatever its case, dashes and underscores. */
export function nameMatcher<Name extends string>(names: readonly Name[]): (written: string) => Name | undefined {
  const known = new Map<string, Name>(
    names.flatMap((name) => [[name, name] as const, [normalizeName(name), name] as const]),
  );
  return (written) => known.get(written) ?? known.get(normalizeName(written));
}

/** Returns the name that `written` is probably a typo for. */
export function closestName(written: string, names: readonly string[]): string | undefined {
  const normalized = normalizeName(written);
  const spellings = names.map(normalizeName);
  const best = closest(normalized, spellings);
  const allowed = Math.min(3, Math.ceil(normalized.length / 4));
  return distance(normalized, best) <= allowed ? names[spellings.indexOf(best)] : undefined;
}
