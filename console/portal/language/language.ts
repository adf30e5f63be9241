import { words } from '../../src/ui/words.js';
import { english, type Language } from './english.js';
import { chinese } from './chinese.js';

const LANGUAGES = new Map([
  ['en', english],
  ['zh', chinese],
]);

/** The texts of the page's language. It is chosen before the first render, and does not change afterwards. */
export let t: Language = english;

/** Takes the session's locale if the portal has that language, else the first of the browser's that it has. */
export function setLanguage(locale: string | null): void {
  const wanted = [locale ?? '', ...navigator.languages].map((tag) => tag.toLowerCase().split(/[-_]/)[0] ?? '');
  t = wanted.map((code) => LANGUAGES.get(code)).find(Boolean) ?? english;
  document.documentElement.lang = t.tag;
  Object.assign(words, t.shared);
}
