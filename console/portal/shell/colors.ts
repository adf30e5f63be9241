type Rgb = number[];

const WHITE = [255, 255, 255];
const BLACK = [0, 0, 0];
/** The darkest background of the light theme and the lightest of the dark one that a link can stand on. */
const LIGHT_GROUND = [238, 239, 244];
const DARK_GROUND = [47, 42, 62];
/** WCAG's level AA for text. */
const MIN_CONTRAST = 4.5;

/** Returns the theme's variables for a brand's `#rrggbb`. Each stays as near to it as readable text allows. */
export function accentsOf(color: string): Record<string, string> {
  const brand = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return {
    '--brand': color,
    '--accent': `light-dark(${readable(brand, LIGHT_GROUND, BLACK)}, ${readable(brand, DARK_GROUND, WHITE)})`,
    '--accent-fill': readable(brand, WHITE, BLACK),
  };
}

function readable(color: Rgb, against: Rgb, towards: Rgb): string {
  for (let share = 0; ; share += 0.02) {
    const mixed = color.map((channel, index) => Math.round(channel + (towards[index]! - channel) * share));
    if (contrast(mixed, against) >= MIN_CONTRAST) return `rgb(${mixed.join(' ')})`;
  }
}

function contrast(a: Rgb, b: Rgb): number {
  const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

function luminance(color: Rgb): number {
  const linear = color
    .map((channel) => channel / 255)
    .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
  return 0.2126 * linear[0]! + 0.7152 * linear[1]! + 0.0722 * linear[2]!;
}
