import { Check, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { type Addressee, kindOf, pathOf } from '../api/addressee.js';
import { call } from '../api/client.js';
import type { NewSecretView } from '../api/types.js';
import { useForbidden } from '../session/scope.js';
import { Button } from '../ui/controls/button.js';
import { Copyable } from '../ui/controls/copy.js';
import { Facts } from '../ui/display/facts.js';
import { Action } from '../ui/forms/action.js';
import { Dialog, DialogButtons } from '../ui/forms/dialog.js';
import { Input, TextArea } from '../ui/forms/field.js';
import type { Values } from '../ui/forms/form.js';
import { Card } from '../ui/layout/card.js';
import { secretRowsOf, type Settings } from './editing/form-values.js';
import { SecretSummary } from './editing/secret-field.js';

interface Props {
  addressee: Addressee;
  settings: Settings;
  /** The tenant's signing, for an endpoint. */
  inherited?: Settings['signing'];
}

/** Lists the stored secrets, with the two steps that rotate the signing secret. */
export function SecretsCard(props: Props) {
  const { settings, inherited } = props;
  const secrets = secretRowsOf(settings);
  return (
    <Card
      title="Secrets"
      actions={
        <>
          <FinishRotation {...props} />
          <Rotate {...props} />
        </>
      }
    >
      {!settings.signing && (
        <p className="muted">{inherited ? 'It signs with its tenant’s secret.' : 'It has no signing secret.'}</p>
      )}
      {secrets.length > 0 && (
        <div className="columns wide">
          {secrets.map((secret) => (
            <SecretSummary key={secret.name} secret={secret} />
          ))}
        </div>
      )}
    </Card>
  );
}

function Rotate({ addressee, settings, inherited }: Props) {
  const [added, setAdded] = useState<NewSecretView>();
  const scheme = (settings.signing ?? inherited)?.scheme;
  const run = async ({ secret, serial }: Values, actionId: string) => {
    setAdded(
      await call<NewSecretView>('POST', `${pathOf(addressee)}/rotate-secret`, { body: { secret, serial }, actionId }),
    );
    return 'Added a signing secret.';
  };
  const close = () => setAdded(undefined);
  return (
    <>
      <Action
        label="Rotate secret"
        icon={RefreshCw}
        hidden={!scheme}
        blocked={useForbidden('admin')}
        title={`Rotate the signing secret of ${addressee.endpoint ?? addressee.tenant}?`}
        confirm="Add a new secret"
        run={run}
      >
        <p>
          {!settings.signing && 'This endpoint gets a secret of its own, and the tenant’s stays as it is. '}
          The present secret goes on signing until you finish the rotation, so the merchant notices nothing yet.
        </p>
        <TextArea label="New secret (optional)" name="secret" hint="Left empty, one is generated." />
        {scheme === 'wechatpay-v3' && <Input label="Its serial" name="serial" hint="Needed with a key of your own." />}
      </Action>
      {added && (
        <Dialog title={`Give this ${added.secret ? 'secret' : 'key'} to the merchant`} onClose={close}>
          <div className="stack">
            <Facts
              facts={[
                ['Secret', added.secret && <Copyable key="secret" text={added.secret} what="secret" />],
                ['Public key', added.publicKey && <Copyable key="key" text={added.publicKey} what="public key" />],
                ['Serial', added.serial],
                ['Fingerprint', <code key="fingerprint">{added.fingerprint}</code>],
              ]}
            />
            <p>
              {added.secret && 'It is not shown again. '}
              {added.signs
                ? 'Callbacks now carry a signature for the old secret and for this one. Finish the rotation once the merchant uses this one.'
                : 'It does not sign yet, since this scheme has room for one signature. Finish the rotation once the merchant accepts both.'}
            </p>
            <DialogButtons>
              <Button kind="primary" onClick={close}>
                Done
              </Button>
            </DialogButtons>
          </div>
        </Dialog>
      )}
    </>
  );
}

function FinishRotation({ addressee, settings }: Props) {
  const secrets = secretRowsOf(settings, 'signing');
  const kept = secrets.find(({ newest }) => newest)?.fingerprint;
  const dropped = secrets.map(({ fingerprint }) => fingerprint).filter((fingerprint) => fingerprint !== kept);
  const run = async () => {
    const current = await call<Settings>('GET', pathOf(addressee));
    if (
      secretRowsOf(current, 'signing').some(({ fingerprint }) => fingerprint !== kept && !dropped.includes(fingerprint))
    ) {
      throw new Error(
        `Nothing was changed: someone has just given this ${kindOf(addressee)} another secret. Go back and look again.`,
      );
    }
    const headers = { 'if-match': current.etag! };
    await call('POST', `${pathOf(addressee)}/rotate-secret/finish`, { body: { fingerprint: kept }, headers });
    return 'Finished the rotation.';
  };
  return (
    <Action
      label="Finish rotation"
      icon={Check}
      hidden={!kept || dropped.length === 0}
      blocked={useForbidden('admin')}
      title="Finish the rotation?"
      confirm="Finish"
      danger
      run={run}
    >
      <p>
        From now on only the secret <code>{kept}</code> signs, and <code>{dropped.join(', ')}</code>{' '}
        {dropped.length === 1 ? 'is' : 'are'} deleted. A merchant who does not have the new secret yet will refuse every
        callback.
      </p>
    </Action>
  );
}
