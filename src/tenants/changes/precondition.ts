import type { Registration } from '../../domain/tenant/registration.js';

/** The conditional headers of a write, as in RFC 9110. */
export interface Precondition {
  'if-match'?: string;
  'if-none-match'?: string;
}

/** The tenant or endpoint is not as the write expects. The message follows its name. */
export class FailedPrecondition extends Error {}

/** Revisions go on across a removal, so an old tag never matches a name that is registered anew. */
export function etagOf({ revision }: Pick<Registration, 'revision'>): string {
  return `"${revision}"`;
}

/** `present` is undefined if the tenant or endpoint does not exist. */
export function checkPrecondition(precondition: Precondition, present: Registration | undefined): void {
  const { 'if-match': ifMatch, 'if-none-match': ifNoneMatch } = precondition;
  if (ifMatch !== undefined && !matches(ifMatch, present)) {
    throw new FailedPrecondition(
      present ? 'has changed since you read it; read it again, and send its new ETag as If-Match' : 'no longer exists',
    );
  }
  if (ifNoneMatch !== undefined && matches(ifNoneMatch, present)) throw new FailedPrecondition('exists already');
}

/** A weak tag counts, since a proxy that compresses the reply adds `W/`. So does one whose quotes a shell has eaten. */
function matches(header: string, present: Registration | undefined): boolean {
  if (!present) return false;
  const tags = header.split(',').map((tag) => tag.trim().replace(/^W\//, ''));
  return tags.some((tag) => tag === '*' || [tag, `"${tag}"`].includes(etagOf(present)));
}
