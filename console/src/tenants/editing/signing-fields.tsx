import { Dices } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../../ui/controls/button.js';
import { Input, Select, TextArea } from '../../ui/forms/field.js';
import { NEW_SIGNING_SECRET } from './changes.js';
import { SCHEME_NAMES } from '../../format/signing.js';
import { secretRowsOf, type Settings } from './form-values.js';
import { SecretField } from './secret-field.js';

const newSecret = (): string => `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(24))))}`;
const WITHOUT_A_GAP = 'For a change with no gap, use “Rotate secret” instead.';

/** `inherits` is set for an endpoint whose tenant has a signature. */
export function SigningFields({ old, inherits }: { old: Settings; inherits?: boolean }) {
  const [scheme, setScheme] = useState<string>(old.signing?.scheme ?? '');
  const stored = secretRowsOf(old, 'signing');
  const isWeChatPay = scheme === 'wechatpay-v3';
  const overrides = inherits && old.id !== undefined && !old.signing && scheme !== '';
  return (
    <div className="stack tight">
      <Select
        label="Signature"
        name="signing.scheme"
        value={scheme}
        onChange={({ target }) => setScheme(target.value)}
        options={[['', inherits ? 'As the tenant' : 'Not set'], ...Object.entries(SCHEME_NAMES)]}
        hint={overrides && `The tenant’s secret stops signing for this endpoint when you save. ${WITHOUT_A_GAP}`}
      />
      {scheme &&
        stored.map((secret) => (
          <SecretField
            key={secret.name}
            secret={secret}
            visible
            replaceHint={secret.signs ? `The stored one stops signing when you save. ${WITHOUT_A_GAP}` : undefined}
          />
        ))}
      {scheme && stored.length === 0 && <FirstSecret isPrivateKey={isWeChatPay} />}
      {isWeChatPay && (
        <Input
          label="Serial"
          name="signing.serial"
          required
          defaultValue={old.signing?.serial}
          hint="The serial number of the key’s certificate, or the id of its public key."
        />
      )}
    </div>
  );
}

function FirstSecret({ isPrivateKey }: { isPrivateKey: boolean }) {
  const [secret, setSecret] = useState('');
  return (
    <>
      <TextArea
        label="Signing secret"
        name={NEW_SIGNING_SECRET}
        required
        value={secret}
        onChange={({ target }) => setSecret(target.value)}
        hint={isPrivateKey ? 'An RSA private key in PEM.' : 'Copy it for the merchant now: it is never shown again.'}
      />
      {!isPrivateKey && (
        <div>
          <Button icon={Dices} onClick={() => setSecret(newSecret())}>
            Generate a secret
          </Button>
        </div>
      )}
    </>
  );
}
