import { getHeapStatistics } from 'node:v8';

/** Parsed, changed, written out and recorded, a message takes up to this many times its size of the heap. */
const HEAP_PER_BYTE = 40;
/** Smaller ones are never held up, so that a flood of large ones delays no other node. */
const SMALL_BYTES = 64 * 1024;
/** With the 50 s that a node may then take, this stays inside the bridge's 60. */
const MAX_WAIT_MS = 5000;

interface Waiting {
    readonly bytes: number;
    readonly admit: () => void;
}

/** Bounds the bytes of the large messages that are being handled. The others wait in turn, unread. */
export class Admission {
    private readonly waiting = new Set<Waiting>();
    private used = 0;

    public constructor(private readonly budget = getHeapStatistics().heap_size_limit / HEAP_PER_BYTE) {}

    /** Calls `start` with what to call when the message is done; or with nothing, when it has waited too long. */
    public request(bytes: number, start: (release?: () => void) => void): void {
        if (bytes <= SMALL_BYTES) return start(() => undefined);
        const timer = setTimeout(() => {
            this.waiting.delete(entry);
            start();
            this.admitNext();
        }, MAX_WAIT_MS);
        let isReleased = false;
        const release = (): void => {
            if (!isReleased) this.used -= bytes;
            isReleased = true;
            this.admitNext();
        };
        const admit = (): void => {
            clearTimeout(timer);
            start(release);
        };
        const entry = { bytes, admit };
        this.waiting.add(entry);
        this.admitNext();
    }

    private admitNext(): void {
        for (const entry of this.waiting) {
            if (this.used > 0 && this.used + entry.bytes > this.budget) return;
            this.waiting.delete(entry);
            this.used += entry.bytes;
            entry.admit();
        }
    }
}
