/** What an identity provider says about a person. */
export type Claims = Record<string, unknown> & { sub: string };

/**
 * Returns undefined if there is no such claim. A name with dots is either a claim of its own, as Auth0's URLs are, or
 * a path, as Keycloak's `realm_access.roles` is.
 */
export function groupsIn(claims: Claims, claim: string): string[] | undefined {
  const nested = (): unknown =>
    claim.split('.').reduce<unknown>((value, name) => (value as Record<string, unknown> | undefined)?.[name], claims);
  const value = claims[claim] ?? nested();
  if (value === undefined || value === null) return undefined;
  return [value].flat().filter((group) => typeof group === 'string');
}

/** The name under which the audit log knows the person. An address that anyone could have claimed is passed over. */
export function nameIn({ email, email_verified: isVerified, preferred_username: username, sub }: Claims): string {
  const names = [String(isVerified) === 'false' ? undefined : email, username];
  return names.find((name): name is string => typeof name === 'string' && name !== '') ?? sub;
}
