import { useMutation } from '@tanstack/react-query';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { Button } from '../controls/button.js';
import { Dialog, DialogButtons } from './dialog.js';
import { Form, type Values } from './form.js';
import { toast } from '../messages/toasts.js';

interface Confirmation {
  title: string;
  confirm: string;
  danger?: boolean;
  /** Performs the action, and returns the message for the user. */
  run: (values: Values) => Promise<string>;
  children: ReactNode;
}

type Props = Confirmation & { label: string } & Pick<ComponentProps<typeof Button>, 'kind' | 'icon' | 'blocked'>;

/** A button that asks for confirmation in a dialog before it changes something. */
export function Action({ label, kind, icon, blocked, ...confirmation }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...{ kind, icon, blocked }} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && <ConfirmDialog {...confirmation} onClose={() => setOpen(false)} />}
    </>
  );
}

function ConfirmDialog({ title, confirm, danger, run, children, onClose }: Confirmation & { onClose: () => void }) {
  const { mutate, error, isPending } = useMutation({
    mutationFn: run,
    onSuccess(message) {
      onClose();
      toast(message);
    },
  });
  const footer = (
    <DialogButtons>
      <Button onClick={onClose}>Go back</Button>
      <Button type="submit" kind={danger ? 'danger' : 'primary'} busy={isPending}>
        {confirm}
      </Button>
    </DialogButtons>
  );
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={mutate} error={error} footer={footer}>
        {children}
      </Form>
    </Dialog>
  );
}
