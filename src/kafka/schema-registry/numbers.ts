/** This many significant digits are enough to tell any two floats apart. */
const FLOAT_DIGITS = 9;
/** A record can state any scale, and each step of it is a digit in the text. */
const MAX_SCALE = 1000;

/** A decimal's text from its unscaled value in two's complement. It is text so that 10.10 keeps its digits. */
export function decimalText(bytes: Buffer, scale: number): string {
  if (Math.abs(scale) > MAX_SCALE) throw new Error(`a decimal's scale is over the limit of ${MAX_SCALE}`);
  const unscaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString('hex')}`));
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** The shortest decimal that is the same float: 10.1, where widening it to a double gives 10.100000381469727. */
export function shortestFloat(value: number): number {
  for (let digits = 1; digits <= FLOAT_DIGITS; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return value;
}
