import { useMutation } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { call } from '../api/client.js';
import type { CreatedKey, Role } from '../api/types.js';
import { ROLE_NAMES } from '../session/scope.js';
import { Button } from '../ui/controls/button.js';
import { Copyable } from '../ui/controls/copy.js';
import { Dialog, DialogButtons } from '../ui/forms/dialog.js';
import { Input, Select } from '../ui/forms/field.js';
import { Form, type Values } from '../ui/forms/form.js';
import { useOpenedAction } from '../ui/forms/opened-action.js';

const DAY_MS = 86_400_000;
const ABILITIES: Record<Role, string> = {
  read: 'see everything but secrets',
  operate: 'also send, retry, cancel, replay and pause',
  admin: 'also change tenants, erase and manage keys',
  send: 'hand in callbacks, and nothing else',
};
const ROLES = Object.entries(ABILITIES).map(([role, can]) => [role, `${ROLE_NAMES[role as Role]}: ${can}`] as const);
const LIFETIMES: [days: string, label: string][] = [
  ['1', 'In a day'],
  ['30', 'In 30 days'],
  ['90', 'In 90 days'],
  ['365', 'In a year'],
  ['', 'Never'],
];

function create({ name, role, days }: Values, actionId: string): Promise<CreatedKey> {
  const expiresAt = days && new Date(Date.now() + Number(days) * DAY_MS).toISOString();
  return call('POST', '/keys', { body: { name, role, expiresAt }, actionId });
}

export function CreateKey({ blocked }: { blocked?: string }) {
  const { opened, open, close } = useOpenedAction<null>();
  return (
    <>
      <Button kind="primary" icon={Plus} blocked={blocked} aria-haspopup="dialog" onClick={() => open(null)}>
        Create a key
      </Button>
      {opened && <CreateDialog actionId={opened.actionId} onClose={close} />}
    </>
  );
}

function CreateDialog({ actionId, onClose }: { actionId: string; onClose: () => void }) {
  const {
    mutate,
    data: created,
    error,
    isPending,
  } = useMutation({ mutationFn: (values: Values) => create(values, actionId) });
  if (created) {
    return (
      <Dialog key="created" title={`The key of ${created.name}`} onClose={onClose}>
        <div className="stack">
          <p>Copy it now. Only its hash is stored, so it can’t be shown again.</p>
          <Copyable text={created.key} what="key" />
          <DialogButtons>
            <Button kind="primary" onClick={onClose}>
              Done
            </Button>
          </DialogButtons>
        </div>
      </Dialog>
    );
  }
  const footer = (
    <DialogButtons>
      <Button onClick={onClose}>Go back</Button>
      <Button type="submit" kind="primary" busy={isPending}>
        Create
      </Button>
    </DialogButtons>
  );
  return (
    <Dialog title="Create a key" onClose={onClose}>
      <Form onSubmit={mutate} error={error} footer={footer}>
        <Input label="Name" name="name" hint="The person or program that will use it" required maxLength={100} />
        <Select label="Role" name="role" options={ROLES} />
        <Select label="Expires" name="days" options={LIFETIMES} defaultValue="90" />
      </Form>
    </Dialog>
  );
}
