import { type Addressee, kindOf, pathOf } from '../../api/addressee.js';
import { ApiError } from '../../api/api-error.js';
import { call, orNull } from '../../api/client.js';
import { fieldLabel, invalidFields } from '../../format/field-errors.js';
import type { Values } from '../../ui/forms/form.js';
import { type Change, Edit } from './changes.js';
import { differingFields, secretRowsOf, type Settings, textsOf } from './form-values.js';

const MAX_TRIES = 3;

/** Saves one opened editor, as often as its button is pressed. Without `opened`, it adds the tenant or endpoint. */
export class Saver {
  /** The settings that the person knows to be stored: those that were opened, or those that a conflict told them of. */
  private known: Settings | undefined;
  /** The path of a save that got no answer, and so may have been made. */
  private unanswered: string | undefined;

  constructor(private readonly opened?: Settings) {
    this.known = opened;
  }

  /** Returns false if there was nothing to save. */
  async save(addressee: Addressee, values: Values): Promise<boolean> {
    const edit = new Edit(values, this.opened ?? {});
    const path = pathOf(addressee);
    let base = this.known;
    for (let tries = 1; ; tries++) {
      const body = edit.change(base);
      if (this.opened && !this.unanswered && Object.keys(body).length === 0) return false;
      try {
        const headers: Record<string, string> = base ? { 'if-match': base.etag! } : { 'if-none-match': '*' };
        await call(this.opened ? 'PATCH' : 'PUT', path, { body, headers });
        return true;
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error.status === 0 || error.status >= 500) this.unanswered = path;
        if (error.status === 404) throw removedMeanwhile(addressee);
        if (error.status !== 412 || tries === MAX_TRIES) throw atControls(error, edit, base);
      }
      base = await this.settleConflict(addressee, body, values);
    }
  }

  /** Returns the stored settings if saving over them undoes nobody's work. Otherwise it throws an explanation. */
  private async settleConflict(addressee: Addressee, body: Change, values: Values): Promise<Settings> {
    const current = await orNull(call<Settings>('GET', pathOf(addressee)));
    if (!current || (this.opened && current.createdAt !== this.opened.createdAt)) throw removedMeanwhile(addressee);
    const theirs = differingFields(this.known ?? {}, current);
    const texts = textsOf(current);
    // A secret can't be read back, so a field that holds one can't be compared.
    const isAsTyped = (field: string): boolean =>
      secretRowsOf(current, field).length > 0 || squeezed(texts[field]) === squeezed(values[field]);
    const both = theirs.filter((field) => isNamed(field, body));
    const isOwnSave =
      this.unanswered === pathOf(addressee) && theirs.every((field) => both.includes(field) && isAsTyped(field));
    // A pause changes the ETag too, and a save leaves it as it is.
    if (isOwnSave || (this.opened && theirs.length === 0)) return current;
    if (!this.opened)
      throw new Error(`Another ${kindOf(addressee)} has this name. Edit that one, or choose another name.`);

    this.known = current;
    const labels = (fields: string[]): string => [...new Set(fields.map(fieldLabel))].join(', ');
    const now = (field: string): string =>
      texts[field] && !texts[field].includes('\n') ? ` (now ${texts[field]})` : '';
    const replaced = both.map((field) => fieldLabel(field) + now(field)).join(', ');
    throw new Error(
      `Not saved yet: since you opened this ${kindOf(addressee)}, someone has changed ${labels(theirs)}. ` +
        'What you typed is still here. Save again to apply only your own changes' +
        (replaced ? `, which replace theirs to ${replaced}.` : ', and keep theirs.'),
    );
  }
}

const squeezed = (text = ''): string => text.replaceAll(/[\s,]/g, '').toLowerCase();

/** Whether the body writes or removes the field. */
function isNamed(field: string, body: Change): boolean {
  const [section = '', name] = field.split('.');
  const value = (body as Record<string, Record<string, unknown> | null | undefined>)[section];
  return value !== undefined && (name === undefined || value === null || name in value);
}

function removedMeanwhile(addressee: Addressee): Error {
  return new Error(`Not saved: someone has removed this ${kindOf(addressee)} since you opened it.`);
}

function atControls(error: ApiError, edit: Edit, base: Settings | undefined): ApiError {
  const fields = error.fields.map(({ field, detail }) => ({
    field: field === 'tenant' || field === 'endpoint' ? 'name' : edit.controlOf(field, base),
    detail,
  }));
  return fields.length > 0 ? invalidFields(...fields) : error;
}
