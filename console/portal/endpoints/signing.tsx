import { useMutation } from '@tanstack/react-query';
import { Copy, KeyRound } from 'lucide-react';
import type { ApiError } from '../../src/api/api-error.js';
import { Button } from '../../src/ui/controls/button.js';
import { copy, Copyable } from '../../src/ui/controls/copy.js';
import { Facts } from '../../src/ui/display/facts.js';
import { Verbatim } from '../../src/ui/display/verbatim.js';
import { Action } from '../../src/ui/forms/action.js';
import { Dialog, DialogButtons } from '../../src/ui/forms/dialog.js';
import { useOpenedAction } from '../../src/ui/forms/opened-action.js';
import { Card } from '../../src/ui/layout/card.js';
import { Notice } from '../../src/ui/messages/notice.js';
import { words } from '../../src/ui/words.js';
import { call } from '../api/client.js';
import { useReadOnly } from '../api/queries.js';
import type { NewSecretView, Receiving } from '../api/types.js';
import { t } from '../language/language.js';
import { formatTime } from '../language/time.js';
import { links } from '../links.js';
import { SCHEME_NAMES } from '../../src/format/signing.js';

type Signing = NonNullable<Receiving['signing']>;

/** With no `endpoint` this shows the account's own signing, which only the platform can rotate. */
export function SigningCard({ signing, endpoint }: { signing: Signing | null; endpoint?: string }) {
  const isRotating = signing !== null && !signing.isShared && signing.secrets.length > 1;
  return (
    <Card
      title={t.signing.title}
      hint={t.signing.hint}
      actions={endpoint !== undefined && <Rotate endpoint={endpoint} isFirst={!signing} />}
    >
      {signing ? <SigningFacts signing={signing} /> : <Notice tone="warning" title={t.signing.unsigned} />}
      {endpoint !== undefined && signing?.isShared && signing.publicKeys.length === 0 && (
        <p className="muted small">{t.signing.shared}</p>
      )}
      {endpoint !== undefined && isRotating && (
        <Notice tone="warning" title={t.signing.rotating} action={<Finish endpoint={endpoint} signing={signing} />}>
          <p>{t.signing.rotatingHint}</p>
        </Notice>
      )}
    </Card>
  );
}

function SigningFacts({ signing: { scheme, secrets, publicKeys, serial, endpointId } }: { signing: Signing }) {
  const texts = t.signing;
  const secretLines = secrets.map(({ fingerprint, setAt, signs }) => (
    <p key={fingerprint}>
      ••••••••{' '}
      <span className="muted">
        {[setAt && texts.created(formatTime(setAt)), !signs && texts.notYetInUse].filter(Boolean).join(' · ')}
      </span>
    </p>
  ));
  const keyLines = publicKeys.map((key) => (
    <p key={key}>
      <Copyable text={key} what={texts.publicKey} />
    </p>
  ));
  return (
    <Facts
      facts={[
        [texts.scheme, SCHEME_NAMES[scheme]],
        publicKeys.length > 0 ? [texts.publicKey, keyLines] : [texts.secret, secretLines],
        [texts.serial, serial && <Copyable text={serial} what={texts.serial} />],
        [texts.endpointId, endpointId && <Copyable text={endpointId} what={texts.endpointId} />],
      ]}
    />
  );
}

function Rotate({ endpoint, isFirst }: { endpoint: string; isFirst: boolean }) {
  const { opened, open, close } = useOpenedAction<{ isFirst: boolean }>();
  return (
    <>
      <Button icon={KeyRound} blocked={useReadOnly()} aria-haspopup="dialog" onClick={() => open({ isFirst })}>
        {isFirst ? t.signing.create : t.signing.rotate}
      </Button>
      {opened && <RotateDialog endpoint={endpoint} {...opened.meaning} actionId={opened.actionId} onClose={close} />}
    </>
  );
}

interface DialogProps {
  endpoint: string;
  isFirst: boolean;
  actionId: string;
  onClose: () => void;
}

/** Asks for confirmation, and then shows the new secret. The secret is forgotten when the dialog closes. */
function RotateDialog({ endpoint, isFirst, actionId, onClose }: DialogProps) {
  const texts = t.signing;
  const { mutate, data, error, isPending } = useMutation({
    mutationFn: () =>
      call<NewSecretView>('POST', `${links.endpoint(endpoint)}/rotate-secret`, {
        headers: { 'idempotency-key': actionId },
      }),
  });
  if (!data) {
    return (
      <Dialog key="ask" title={isFirst ? texts.create : texts.rotateTitle} onClose={onClose}>
        <div className="stack">
          <p>{isFirst ? texts.createHint : texts.rotateHint}</p>
          {error && (
            <Notice
              role="alert"
              tone="bad"
              title={(error as ApiError).status === 409 ? texts.tooMany : error.message}
            />
          )}
          <DialogButtons>
            <Button onClick={onClose}>{words.goBack}</Button>
            <Button kind="primary" busy={isPending} onClick={() => mutate()}>
              {texts.confirm}
            </Button>
          </DialogButtons>
        </div>
      </Dialog>
    );
  }
  const [value, what] = data.secret ? [data.secret, texts.secret] : [data.publicKey ?? '', texts.publicKey];
  return (
    <Dialog key="show" title={data.secret ? texts.newTitle : texts.newKeyTitle} onClose={onClose}>
      <div className="stack">
        {data.secret && <Notice tone="warning" title={texts.shownOnce} />}
        <Verbatim label={what} text={value} />
        <Facts facts={[[texts.serial, data.serial && <Copyable text={data.serial} what={texts.serial} />]]} />
        {!isFirst && <p>{data.signs ? texts.nextIfSigning : texts.nextIfWaiting}</p>}
        <DialogButtons>
          <Button icon={Copy} onClick={() => copy(value, words.copied(what.toLowerCase()))}>
            {words.copy(what.toLowerCase())}
          </Button>
          <Button kind="primary" onClick={onClose}>
            {texts.done}
          </Button>
        </DialogButtons>
      </div>
    </Dialog>
  );
}

function Finish({ endpoint, signing }: { endpoint: string; signing: Signing }) {
  const texts = t.signing;
  // Naming the secret keeps a colleague's later rotation from being finished in place of this one.
  const [newest] = signing.secrets.toSorted((a, b) => (b.setAt ?? '').localeCompare(a.setAt ?? ''));
  const run = async () => {
    await call('POST', `${links.endpoint(endpoint)}/rotate-secret/finish`, {
      body: { fingerprint: newest?.fingerprint },
    });
    return texts.finished;
  };
  return (
    <Action label={texts.finish} blocked={useReadOnly()} title={texts.finishTitle} confirm={texts.finish} run={run}>
      <p>{texts.finishHint}</p>
    </Action>
  );
}
