import { Inject, Injectable } from '@nestjs/common';
import { iso } from '../../api/fields.js';
import { Problem } from '../../api/problem.js';
import type { Settings } from '../../config/settings.js';
import type { Principal } from '../../domain/access/principal.js';
import { roleOfGroups, type Session, type SessionOrigin } from '../../domain/access/session.js';
import { hasStoredKeyForm, type StoredKey } from '../../domain/access/stored-key.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import { EnvironmentKeys } from './environment-keys.js';
import { KeyCache } from './key-cache.js';

/** Says whom a key, or the origin of a session, stands for now. `allowStale` is explained in `KeyCache`. */
@Injectable()
export class Credentials {
  constructor(
    @Inject(EnvironmentKeys) private readonly environmentKeys: EnvironmentKeys,
    @Inject(KeyCache) private readonly storedKeys: KeyCache,
    @Inject(SETTINGS) private readonly settings: Pick<Settings, 'oidcRoles'>,
  ) {}

  /** Throws a 401 for a key that is not valid. */
  async principalOfKey(key: string | undefined, allowStale: boolean): Promise<Principal> {
    if (key === undefined) throw this.unauthorized('No API key was sent');
    const stored = hasStoredKeyForm(key) ? await this.storedKeys.withSecret(key, allowStale) : undefined;
    const principal = stored ? this.use(stored) : this.environmentKeys.principalOf(key);
    if (principal) return principal;
    if (stored) throw new Problem(401, `This key expired at ${iso(stored.expiresAt!)}; ask an admin for a new one`);
    throw this.unauthorized('The API key is not one of this service');
  }

  /** What a session must remember of the valid key that starts it. */
  async originOf(key: string, sessionId: string): Promise<SessionOrigin> {
    const stored = hasStoredKeyForm(key) ? await this.storedKeys.withSecret(key, true) : undefined;
    if (stored) return { type: 'storedKey', keyId: stored.id };
    return { type: 'environmentKey', proof: this.environmentKeys.proofOf(key, sessionId) };
  }

  /** Returns undefined if its key is no longer valid, or its groups no longer give a role. */
  async principalOfSession({ id, origin }: Session, allowStale: boolean): Promise<Principal | undefined> {
    switch (origin.type) {
      case 'environmentKey':
        return this.environmentKeys.principalOfProof(origin.proof, id);
      case 'storedKey': {
        const stored = await this.storedKeys.withId(origin.keyId, allowStale);
        return stored && this.use(stored);
      }
      case 'user': {
        const role = roleOfGroups(origin.groups, this.settings.oidcRoles ?? []);
        return role && { kind: 'user', name: origin.name, role };
      }
    }
  }

  /** Returns undefined if the key has expired. */
  private use(key: StoredKey): Principal | undefined {
    if (Date.now() >= (key.expiresAt ?? Infinity)) return undefined;
    this.storedKeys.markUsed(key);
    return { kind: 'key', name: key.name, role: key.role };
  }

  private unauthorized(reason: string): Problem {
    if (!this.environmentKeys.isEmpty || !this.storedKeys.isEmpty) {
      return new Problem(401, `${reason}; send the header "Authorization: Bearer KEY"`);
    }
    return new Problem(
      401,
      'The service has no API key; start it with CALLBACKD_API_KEY set, or run `callbackd keys create`',
    );
  }
}
