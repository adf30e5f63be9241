/**
 * A copy for bytes that last as long as an attempt. `Buffer.from` would cut it from a shared slab, so each attempt that
 * hangs would keep a whole slab, and bring the next full garbage collection that much nearer.
 */
export function unpooledBuffer(from: Uint8Array | string): Buffer {
  const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(from));
  if (typeof from === 'string') bytes.write(from);
  else bytes.set(from);
  return bytes;
}
