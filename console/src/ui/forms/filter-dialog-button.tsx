import { ListFilter } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../controls/button.js';
import { Dialog, DialogButtons } from './dialog.js';
import { Form, type Values } from './form.js';

interface Props {
  title: string;
  /** "Clear" calls it with no values. */
  onApply: (values: Values) => void;
  /** The filter's fields. */
  children: ReactNode;
}

export function FilterDialogButton({ title, onApply, children }: Props) {
  const [open, setOpen] = useState(false);
  const apply = (values: Values) => {
    onApply(values);
    setOpen(false);
  };
  const footer = (
    <DialogButtons>
      <Button onClick={() => apply({})}>Clear</Button>
      <Button type="submit" kind="primary">
        Apply
      </Button>
    </DialogButtons>
  );
  return (
    <>
      <Button icon={ListFilter} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        Filter
      </Button>
      {open && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          <Form onSubmit={apply} error={null} footer={footer}>
            {children}
          </Form>
        </Dialog>
      )}
    </>
  );
}
