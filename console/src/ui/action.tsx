import { useMutation } from '@tanstack/react-query';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { Button } from './button.js';
import { Dialog, DialogButtons } from './dialog.js';
import { Form, type Values } from './form.js';
import { toast } from './toasts.js';

interface Question {
  title: string;
  confirm: string;
  danger?: boolean;
  /** Does it, and returns what to tell the user. */
  run: (values: Values) => Promise<string>;
  children: ReactNode;
}

type Props = Question & { label: string } & Pick<ComponentProps<typeof Button>, 'kind' | 'icon' | 'blocked'>;

/** A button that asks in a dialog before it changes something. */
export function Action({ label, kind, icon, blocked, ...question }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...{ kind, icon, blocked }} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && <Asking {...question} onClose={() => setOpen(false)} />}
    </>
  );
}

function Asking({ title, confirm, danger, run, children, onClose }: Question & { onClose: () => void }) {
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
