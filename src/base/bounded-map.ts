/** A map that forgets its oldest key when it is full. */
export class BoundedMap<Key, Item> extends Map<Key, Item> {
    public constructor(private readonly capacity: number) {
        super();
    }

    public override set(key: Key, item: Item): this {
        if (this.size >= this.capacity && !this.has(key)) this.delete(this.keys().next().value as Key);
        return super.set(key, item);
    }
}
