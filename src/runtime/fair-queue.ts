import Denque from 'denque';

interface Owner<Key, Item> {
  key: Key;
  /** This is not a linked list, whose dead nodes would keep later items alive through each minor garbage collection. */
  items: Denque<Item>;
}

/** Gives out items round-robin by owner, and each owner's items in the order in which they came. */
export class FairQueue<Key, Item> {
  size = 0;
  private readonly owners = new Map<Key, Owner<Key, Item>>();
  private readonly rotation = new Denque<Owner<Key, Item>>();
  private readonly skipped = new Denque<Owner<Key, Item>>();

  /** How many owners are out of the rotation because their next item was not ready. */
  get skippedOwners(): number {
    return this.skipped.length;
  }

  push(key: Key, item: Item): void {
    let owner = this.owners.get(key);
    if (!owner) {
      this.owners.set(key, (owner = { key, items: new Denque() }));
      this.rotation.push(owner);
    }
    owner.items.push(item);
    this.size++;
  }

  /** Takes the next item. An owner whose next item is not ready is left out of the rotation until `restoreSkipped`. */
  shift(isReady: (item: Item) => boolean = () => true): Item | undefined {
    for (let owner = this.rotation.shift(); owner; owner = this.rotation.shift()) {
      if (!isReady(owner.items.peekFront()!)) {
        this.skipped.push(owner);
        continue;
      }
      const item = owner.items.shift();
      this.size--;
      if (owner.items.length > 0) this.rotation.push(owner);
      else this.owners.delete(owner.key);
      return item;
    }
    return undefined;
  }

  restoreSkipped(): void {
    while (this.skipped.length > 0) this.rotation.push(this.skipped.shift()!);
  }
}
