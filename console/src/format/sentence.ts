export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Turns a detail from the service, which is worded as a clause, into a sentence. */
export const sentence = (clause: string): string => capitalized(clause) + (/[.!?]$/.test(clause) ? '' : '.');

export const oneOf = (items: string[]): string => new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(items);
export const allOf = (items: string[]): string => new Intl.ListFormat('en-GB').format(items);
