import { isoOrNull } from '../../api/fields.js';
import { Problem } from '../../api/problem.js';
import type { AuditEvent } from '../../domain/access/audit.js';
import { changesBetween } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import { hashOfKey, MAX_STORED_KEYS, newKey, type StoredKey } from '../../domain/access/stored-key.js';
import { type KeyStore, newKeyId } from '../../mongo/access/keys.js';
import type { AuditService } from '../audit/audit.service.js';
import type { KeyCache } from './key-cache.js';

export type NewKey = Pick<StoredKey, 'name' | 'role' | 'expiresAt' | 'idempotencyKey'>;

/** Creates, lists and revokes stored keys. It has no decorators, so that the command line can use it without Nest. */
export class KeysService {
  constructor(
    private readonly store: KeyStore,
    private readonly audit: AuditService,
    /** The command line has none. */
    private readonly cache?: KeyCache,
  ) {}

  list(): Promise<StoredKey[]> {
    return this.store.all();
  }

  /** This is the only time that the key itself is known. */
  async create(principal: Principal, fields: NewKey): Promise<{ stored: StoredKey; key: string }> {
    const keys = await this.store.all();
    const earlier = fields.idempotencyKey && keys.find((key) => key.idempotencyKey === fields.idempotencyKey);
    if (earlier) {
      throw new Problem(
        409,
        `An earlier try has made this key, as ${earlier.id}, and it can't be shown again; revoke it, and create another`,
      );
    }
    if (keys.length >= MAX_STORED_KEYS) {
      throw new Problem(409, `There are ${MAX_STORED_KEYS} keys, which is the limit; revoke those that are not used`);
    }
    const key = newKey();
    const stored = {
      id: newKeyId(),
      ...fields,
      hash: hashOfKey(key),
      createdAt: Date.now(),
      createdBy: principal.name,
    };
    const changes = changesBetween(undefined, auditedFields(stored));
    await this.audit.record(principal, { action: 'key.create', target: stored.id, changes }, () =>
      this.store.add(stored),
    );
    await this.refreshCache();
    return { stored, key };
  }

  async revoke(principal: Principal, id: string): Promise<void> {
    const stored = (await this.store.all()).find((key) => key.id === id);
    const event: AuditEvent = {
      action: 'key.revoke',
      target: id,
      changes: changesBetween(stored && auditedFields(stored), undefined),
    };
    if (stored && (await this.audit.record(principal, event, () => this.store.remove(id)))) return this.refreshCache();
    // The id is not quoted, since it may be the key itself, given by mistake.
    throw new Problem(404, 'There is no key with this id; the list of keys has their ids');
  }

  /** Makes a change take effect on this instance at once. If that fails, the next poll does it. */
  private async refreshCache(): Promise<void> {
    await this.cache?.read().catch(() => {});
  }
}

function auditedFields({ name, role, expiresAt }: StoredKey): object {
  return { name, role, expiresAt: isoOrNull(expiresAt) };
}
