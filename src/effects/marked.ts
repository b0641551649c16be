import type { Placeholder, TemplatePart } from '../language/template';

/** The pattern of a placeholder in `MarkedText.text`. Unicode keeps both characters for a program's own use. */
export const MARK = String.raw`\uFDD0\d+\uFDD1`;
const MARK_ENDS = /[\uFDD0\uFDD1]/g;

/** A template as one string with marks for its placeholders, so that only its literal text decides its shape. */
export class MarkedText {
    public readonly text: string;

    public constructor(private readonly parts: readonly TemplatePart[]) {
        const marked = parts.map((part, index) =>
            typeof part === 'string' ? part.replace(MARK_ENDS, '\uFFFD') : `\uFDD0${index}\uFDD1`,
        );
        this.text = marked.join('').trim();
    }

    /** `piece` is any stretch of `text`. */
    public partsOf(piece: string): TemplatePart[] {
        if (!piece.includes('\uFDD0')) return piece === '' ? [] : [piece];
        return piece
            .split(MARK_ENDS)
            .map((part, index) => (index % 2 === 0 ? part : (this.parts[Number(part)] as Placeholder)))
            .filter((part) => part !== '');
    }
}
