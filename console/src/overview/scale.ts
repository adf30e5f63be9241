/** The least round number that holds `most`, and whose half is whole too. */
export function axisTop(most: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(10, most)));
  return ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * magnitude >= most) ?? 10) * magnitude;
}
