import { words } from '../../src/ui/words.js';
import type { BrandView } from '../api/types.js';
import { accentsOf } from './colors.js';

export let brand: BrandView = { name: null, logo: null, color: null };

/** If the brand can't be loaded, the pages still work in their plain look. */
export async function loadBrand(): Promise<void> {
  const response = await fetch('brand.json').catch(() => undefined);
  if (response?.ok) brand = (await response.json()) as BrandView;
  const { name, color } = brand;
  words.pageTitle = (title) => (name ? `${title} · ${name}` : title);
  for (const [variable, value] of Object.entries(color ? accentsOf(color) : {})) {
    document.documentElement.style.setProperty(variable, value);
  }
}
