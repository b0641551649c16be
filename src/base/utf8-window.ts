// A text's UTF-8, a part at a time in one buffer. A loop over its words is far quicker than one over the characters.

export const WINDOW = 32 * 1024;
export const BYTES = new Uint8Array(WINDOW + 4);
export const WORDS = new Int32Array(BYTES.buffer);

const ROOM = BYTES.subarray(0, WINDOW);
const ENCODER = new TextEncoder();

/** Encodes as much of `text` as fits. Zeros fill up the last word. */
export function fillWindow(text: string): { read: number; written: number } {
    const filled = ENCODER.encodeInto(text, ROOM);
    const { written } = filled;
    BYTES[written] = BYTES[written + 1] = BYTES[written + 2] = 0;
    return filled;
}
