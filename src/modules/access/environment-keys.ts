import { hash, timingSafeEqual } from 'node:crypto';
import { type Settings, variableOf } from '../../config/settings.js';
import { type Principal, STAFF_ROLES } from '../../domain/access/principal.js';
import { hasStoredKeyForm } from '../../domain/access/stored-key.js';

const SETTING_BY_ROLE = { read: 'apiKeyRead', operate: 'apiKeyOperate', admin: 'apiKey' } as const;

const digestOf = (key: string): Buffer => hash('sha256', key, 'buffer');
const proofOf = (digest: Buffer, salt: string): string => hash('sha256', salt + digest.toString('hex'), 'base64url');

/** The keys in the settings. Each is named after its variable, and after its place there if the variable has several. */
export class EnvironmentKeys {
  /** From the weakest role to the strongest. */
  private readonly keys: { digest: Buffer; principal: Principal }[];

  constructor(settings: Pick<Settings, 'apiKey' | 'apiKeyOperate' | 'apiKeyRead'>) {
    this.keys = STAFF_ROLES.flatMap((role) =>
      settings[SETTING_BY_ROLE[role]].flatMap((key, index, all) => {
        // The command line takes its key from the same variables. A stored key there must keep its own role and expiry.
        if (hasStoredKeyForm(key)) return [];
        const name = variableOf(SETTING_BY_ROLE[role]) + (all.length > 1 ? `#${index + 1}` : '');
        return { digest: digestOf(key), principal: { kind: 'key' as const, name, role } };
      }),
    );
  }

  get isEmpty(): boolean {
    return this.keys.length === 0;
  }

  /** Compares hashes, and always with every key, so that the timing reveals neither a key nor its length. */
  principalOf(key: string): Principal | undefined {
    const presented = digestOf(key);
    return this.keys.filter(({ digest }) => timingSafeEqual(digest, presented)).at(-1)?.principal;
  }

  /** What a session keeps in place of its key. */
  proofOf(key: string, sessionId: string): string {
    return proofOf(digestOf(key), sessionId);
  }

  /** Returns undefined if the key has left the settings since the session started. */
  principalOfProof(proof: string, sessionId: string): Principal | undefined {
    return this.keys.findLast(({ digest }) => proofOf(digest, sessionId) === proof)?.principal;
  }
}
