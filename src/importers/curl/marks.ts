import { SourceError } from '../../base/errors';
import { replaceIn, type Slot, templateOf } from '../pieces';

// Digits between lone surrogates, which no decoded text holds, and which survive JSON.parse and percent-decoding.
const MARK = /\uDC00(\d+)\uDC01/u;
const MARKS = new RegExp(MARK, 'gu');

/** Lets a placeholder travel inside ordinary text while that is split, decoded and parsed as curl would. */
export class Marks {
    /** The slots that have gone into a template. */
    public readonly written = new Set<string>();
    private readonly slots: Slot[] = [];

    public mark(slot: Slot): string {
        return `\uDC00${this.slots.push(slot) - 1}\uDC01`;
    }

    /** The same marks, with no default behind their variables. */
    public withoutDefaults(text: string): string {
        return text.replace(MARKS, (_, index: string) =>
            this.mark({ slot: this.slots[Number(index)]?.slot.replace(/:-.*/s, '') ?? '' }),
        );
    }

    public template(text: string): string {
        const pieces = replaceIn(text, MARK, (index) => this.slots[Number(index)] ?? '');
        for (const piece of pieces) if (typeof piece !== 'string') this.written.add(piece.slot);
        return templateOf(pieces);
    }
}

export function hasMark(text: string): boolean {
    return MARK.test(text);
}

export function startsWithMark(text: string): boolean {
    return text.search(MARK) === 0;
}

export function withoutMarks(text: string): string {
    return text.replace(MARKS, '');
}

/** Changes the text between the marks. */
export function aroundMarks(text: string, change: (part: string) => string): string {
    const parts = text.split(MARK).map((part, index) => (index % 2 === 0 ? change(part) : `\uDC00${part}\uDC01`));
    return parts.join('');
}

/** A refusal that belongs to no one place in the command. */
export function refuse(message: string): never {
    throw new SourceError(message, -1);
}
