import Queue from 'yocto-queue';

interface Owner<Key, Item> {
  key: Key;
  items: Queue<Item>;
}

/** Gives out one item of each owner in rotation, and each owner's items in the order in which they came. */
export class FairQueue<Key, Item> {
  size = 0;
  private readonly owners = new Map<Key, Owner<Key, Item>>();
  private readonly rotation = new Queue<Owner<Key, Item>>();
  private readonly skipped = new Queue<Owner<Key, Item>>();

  /** How many owners are out of the rotation because their next item was not ready. */
  get skippedOwners(): number {
    return this.skipped.size;
  }

  push(key: Key, item: Item): void {
    let owner = this.owners.get(key);
    if (!owner) {
      this.owners.set(key, (owner = { key, items: new Queue() }));
      this.rotation.enqueue(owner);
    }
    owner.items.enqueue(item);
    this.size++;
  }

  /** An owner whose next item is not ready is left out of the rotation until `restoreSkipped`. */
  shift(isReady: (item: Item) => boolean = () => true): Item | undefined {
    for (let owner = this.rotation.dequeue(); owner; owner = this.rotation.dequeue()) {
      if (!isReady(owner.items.peek()!)) {
        this.skipped.enqueue(owner);
        continue;
      }
      const item = owner.items.dequeue();
      this.size--;
      if (owner.items.size > 0) this.rotation.enqueue(owner);
      else this.owners.delete(owner.key);
      return item;
    }
    return undefined;
  }

  restoreSkipped(): void {
    for (const owner of this.skipped.drain()) this.rotation.enqueue(owner);
  }
}
