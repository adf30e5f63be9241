import { ListFilter } from 'lucide-react';
import { useState } from 'react';
import { fromLocalField, toLocalField } from '../format/time.js';
import { Button } from '../ui/controls/button.js';
import { Dialog, DialogButtons } from '../ui/forms/dialog.js';
import { Input } from '../ui/forms/field.js';
import { Form, type Values } from '../ui/forms/form.js';

export const AUDIT_FILTERS = { actor: 'Who', action: 'Action', target: 'What', from: 'From', to: 'Before' };
export type FilterName = keyof typeof AUDIT_FILTERS;
type Filter = Partial<Record<FilterName, string>>;

const TIME = { type: 'datetime-local', step: 1, max: '9999-12-31T23:59:59' };

export function AuditFilterButton({ values, onChange }: { values: Filter; onChange: (changes: Filter) => void }) {
  const [open, setOpen] = useState(false);
  const apply = ({ actor, action, target, from, to }: Values) => {
    onChange({ actor, action, target, from: fromLocalField(from), to: fromLocalField(to) });
    setOpen(false);
  };
  const field = (name: FilterName) => ({ name, label: AUDIT_FILTERS[name], defaultValue: values[name] });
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
        <Dialog title="Filter the audit log" onClose={() => setOpen(false)}>
          <Form onSubmit={apply} error={null} footer={footer}>
            <Input {...field('actor')} hint="The name of a person or a key" />
            <Input {...field('action')} hint="Such as endpoint.update, or only endpoint" />
            <Input {...field('target')} hint="An endpoint’s name, or the id of a callback or replay" />
            <div className="columns wide">
              <Input {...field('from')} {...TIME} defaultValue={toLocalField(values.from)} />
              <Input {...field('to')} {...TIME} defaultValue={toLocalField(values.to)} />
            </div>
          </Form>
        </Dialog>
      )}
    </>
  );
}
