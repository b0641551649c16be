const ROWS_IN_A_BLOCK = 1024;

function hashOf(key: readonly string[]): number {
    let hash = 0x811c9dc5;
    for (const text of key) {
        for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
        hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
    }
    return hash ^ (hash >>> 16);
}

function grown(numbers: Int32Array): Int32Array {
    const larger = new Int32Array(numbers.length * 2);
    larger.set(numbers);
    return larger;
}

/**
 * Rows with a hash index on some of their cells. They are kept as JSON in long strings, and the index in typed
 * arrays: a Map of a million arrays takes several times the memory, and stalls the process each time it grows.
 */
export class Table {
    private readonly blocks: string[] = [];
    private block: string[] = [];
    private count = 0;
    private hashes: Int32Array = new Int32Array(ROWS_IN_A_BLOCK);
    /** Where each row ends in its block. */
    private ends: Int32Array = new Int32Array(ROWS_IN_A_BLOCK);
    /** The first row of each bucket, and the row after each row; -1 for none. */
    private firsts = new Int32Array(0);
    private nexts = new Int32Array(0);

    public constructor(
        private readonly keyPositions: readonly number[],
        private readonly fold: (text: string) => string,
    ) {}

    public add(cells: readonly string[]): void {
        if (this.count === this.hashes.length) [this.hashes, this.ends] = [grown(this.hashes), grown(this.ends)];
        const text = JSON.stringify(cells);
        this.hashes[this.count] = hashOf(this.keyOf(cells));
        this.ends[this.count] = this.startOf(this.count) + text.length;
        this.count++;
        if (this.block.push(text) === ROWS_IN_A_BLOCK) this.closeBlock();
    }

    /** Builds the index, after the last row. */
    public seal(): void {
        this.closeBlock();
        this.firsts = new Int32Array(2 ** Math.ceil(Math.log2(this.count + 1))).fill(-1);
        this.nexts = new Int32Array(this.count);
        for (let row = this.count - 1; row >= 0; row--) {
            const bucket = (this.hashes[row] ?? 0) & (this.firsts.length - 1);
            this.nexts[row] = this.firsts[bucket] ?? -1;
            this.firsts[bucket] = row;
        }
    }

    /** The rows with these key cells in the file's order, or undefined when they come to more than `mostBytes`. */
    public find(wanted: readonly string[], mostBytes: number): string[][] | undefined {
        const key = wanted.map(this.fold);
        const hash = hashOf(key);
        const found: string[][] = [];
        let size = 0;
        for (let row = this.firsts[hash & (this.firsts.length - 1)] ?? -1; row >= 0; row = this.nexts[row] ?? -1) {
            if (this.hashes[row] !== hash) continue;
            const text = this.blocks[Math.floor(row / ROWS_IN_A_BLOCK)]?.slice(this.startOf(row), this.ends[row]) ?? '';
            const cells = JSON.parse(text) as string[];
            if (!this.keyOf(cells).every((cell, index) => cell === key[index])) continue;
            size += text.length;
            if (size > mostBytes) return undefined;
            found.push(cells);
        }
        return found;
    }

    private keyOf(cells: readonly string[]): string[] {
        return this.keyPositions.map((position) => this.fold(cells[position] ?? ''));
    }

    private startOf(row: number): number {
        return row % ROWS_IN_A_BLOCK === 0 ? 0 : (this.ends[row - 1] ?? 0);
    }

    private closeBlock(): void {
        this.blocks.push(this.block.join(''));
        this.block = [];
    }
}
