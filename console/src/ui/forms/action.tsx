import { useMutation } from '@tanstack/react-query';
import type { ComponentProps, ReactNode } from 'react';
import { Button } from '../controls/button.js';
import { Dialog, DialogButtons } from './dialog.js';
import { Form, type Values } from './form.js';
import { useOpenedAction } from './opened-action.js';
import { toast } from '../messages/toasts.js';
import type { Tone } from '../tone.js';
import { words } from '../words.js';

/** What the user is told after an action. Plain text says that it has succeeded. */
export type Message = string | { text: string; tone: Tone };

interface Confirmation {
  title: string;
  confirm: string;
  danger?: boolean;
  /** Performs the action, and returns the message for the user. `actionId` is the same until the dialog closes. */
  run: (values: Values, actionId: string) => Promise<Message>;
  children: ReactNode;
}

interface Props extends Confirmation, Pick<ComponentProps<typeof Button>, 'kind' | 'icon' | 'blocked'> {
  label: string;
  /** Hides the button. Unlike leaving the action out, this does not close a dialog that someone is reading. */
  hidden?: boolean;
}

/**
 * A button that asks for confirmation in a dialog before it changes something. The dialog keeps the props that it was
 * opened with, so a part of it that has to stay current must be a component that loads its own data.
 */
export function Action({ label, kind, icon, blocked, hidden, ...confirmation }: Props) {
  const { opened, open, close } = useOpenedAction<Confirmation>();
  return (
    <>
      {!hidden && (
        <Button {...{ kind, icon, blocked }} aria-haspopup="dialog" onClick={() => open(confirmation)}>
          {label}
        </Button>
      )}
      {opened && <ConfirmDialog {...opened.meaning} actionId={opened.actionId} onClose={close} />}
    </>
  );
}

type DialogProps = Confirmation & { actionId: string; onClose: () => void };

function ConfirmDialog({ title, confirm, danger, run, children, actionId, onClose }: DialogProps) {
  const { mutate, error, isPending } = useMutation({
    mutationFn: (values: Values) => run(values, actionId),
    onSuccess(message) {
      onClose();
      if (typeof message === 'string') toast(message);
      else toast(message.text, message.tone);
    },
  });
  const footer = (
    <DialogButtons>
      <Button onClick={onClose}>{words.goBack}</Button>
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
