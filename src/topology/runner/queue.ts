interface Entry<Item> {
    readonly make: (index: number) => Item;
    readonly count: number;
    taken: number;
    next?: Entry<Item>;
}

/** First in, first out. Items are made as they are taken, so a page of a million costs one entry. */
export class Queue<Item> {
    public size = 0;
    private first: Entry<Item> | undefined;
    private last: Entry<Item> | undefined;

    public add(make: (index: number) => Item, count = 1): void {
        if (count === 0) return;
        const entry = { make, count, taken: 0 };
        if (this.last === undefined) this.first = entry;
        else this.last.next = entry;
        this.last = entry;
        this.size += count;
    }

    public take(): Item | undefined {
        const entry = this.first;
        if (entry === undefined) return undefined;
        this.size--;
        if (++entry.taken === entry.count) {
            this.first = entry.next;
            if (this.first === undefined) this.last = undefined;
        }
        return entry.make(entry.taken - 1);
    }
}
