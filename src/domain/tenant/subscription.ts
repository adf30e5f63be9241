/** Whether a type is among those wanted. `payment.*` matches by its start, and no list at all matches every type. */
export function subscribes(types: string[] | undefined, type = ''): boolean {
  return (
    types?.some((wanted) => (wanted.endsWith('*') ? type.startsWith(wanted.slice(0, -1)) : type === wanted)) ?? true
  );
}
