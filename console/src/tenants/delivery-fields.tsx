import { Dices } from 'lucide-react';
import { useState } from 'react';
import { usePolicies } from '../api/queries.js';
import type { EndpointView, TenantView } from '../api/types.js';
import { Button } from '../ui/controls/button.js';
import { Input, Select, TextArea } from '../ui/forms/field.js';
import { SCHEME_NAMES } from './facts.js';

type Props = { old?: TenantView | EndpointView };

/** The settings that tenants and endpoints share. */
export function DeliveryFields({ old }: Props) {
  const known = usePolicies().data?.items.map(({ name }) => name) ?? [];
  // The current policy is an option even before the list has loaded, or saving would remove it.
  const policies = [...new Set([...(old?.policy ? [old.policy] : []), ...known])];
  const limit = { type: 'number', placeholder: 'No limit' };
  return (
    <>
      <div className="columns">
        <Select
          label="Policy"
          name="policy"
          defaultValue={old?.policy ?? ''}
          options={[['', 'Not set'], ...policies.map((name) => [name, name] as const)]}
        />
        <Input
          label="Rate a second"
          name="ratePerSecond"
          {...limit}
          step="any"
          defaultValue={old?.ratePerSecond ?? ''}
        />
        <Input label="Concurrency" name="concurrency" {...limit} min={1} defaultValue={old?.concurrency ?? ''} />
      </div>
      <SigningFields old={old} />
    </>
  );
}

const newSecret = (): string => `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(24))))}`;

function SigningFields({ old }: Props) {
  const [scheme, setScheme] = useState<string>(old?.signing?.scheme ?? '');
  const [secrets, setSecrets] = useState(old?.signing?.secrets.join('\n') ?? '');
  const isWeChatPay = scheme === 'wechatpay-v3';
  return (
    <>
      <Select
        label="Signature"
        name="signing.scheme"
        value={scheme}
        onChange={({ target }) => setScheme(target.value)}
        options={[['', 'Not set'], ...Object.entries(SCHEME_NAMES)]}
      />
      {scheme && (
        <div className="stack tight">
          <TextArea
            label="Signing secrets"
            name="signing.secrets"
            required
            value={secrets}
            onChange={({ target }) => setSecrets(target.value)}
            hint={
              isWeChatPay
                ? 'An RSA private key in PEM; *** keeps the stored one.'
                : 'One a line, the newest first; *** keeps a stored one. Copy a new one now: it is never shown again.'
            }
          />
          {isWeChatPay ? (
            <Input
              label="Serial"
              name="signing.serial"
              required
              defaultValue={old?.signing?.serial}
              hint="The serial number of the key’s certificate, or the id of its public key."
            />
          ) : (
            <div>
              <Button icon={Dices} onClick={() => setSecrets(`${newSecret()}\n${secrets}`.trim())}>
                Generate a secret
              </Button>
            </div>
          )}
        </div>
      )}
    </>
  );
}
