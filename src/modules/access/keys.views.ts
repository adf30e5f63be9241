import { iso, isoOrNull } from '../../api/fields.js';
import type { StoredKey } from '../../domain/access/stored-key.js';
import type { StoredKeyView } from './access.schemas.js';

export function storedKeyView({
  id,
  name,
  role,
  createdAt,
  createdBy,
  expiresAt,
  lastUsedAt,
}: StoredKey): StoredKeyView {
  return {
    id,
    name,
    role,
    createdAt: iso(createdAt),
    createdBy,
    expiresAt: isoOrNull(expiresAt),
    lastUsedAt: isoOrNull(lastUsedAt),
  };
}
