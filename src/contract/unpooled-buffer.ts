/**
 * Copies bytes that have to last as long as an attempt. `Buffer.from` would cut the copy from Node's shared pool, so
 * each attempt that hangs would keep a whole slab of the pool alive, and full garbage collections would come sooner.
 */
export function unpooledBuffer(from: Uint8Array | string): Buffer {
  const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(from));
  if (typeof from === 'string') bytes.write(from);
  else bytes.set(from);
  return bytes;
}
