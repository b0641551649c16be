import type { Placeholder, Template, TemplatePart } from '../../language/template';
import { percentEncode } from '../escape';

/** Stands for a placeholder in `UrlText.text`. */
export const MARK = String.raw`\uE000\d+\uE001`;

/** A URL template as one string with marks for its placeholders, so that only its literal text decides its shape. */
export class UrlText {
    public readonly text: string;

    public constructor(private readonly template: Template) {
        const marked = template.parts.map((part, index) =>
            typeof part === 'string' ? part.replace(/[\uE000\uE001]/g, percentEncode) : `\uE000${index}\uE001`,
        );
        this.text = marked.join('').trim().replace(/#.*/s, '');
    }

    public partsOf(piece: string): TemplatePart[] {
        return piece
            .split(/[\uE000\uE001]/)
            .map((part, index) => (index % 2 === 0 ? part : (this.template.parts[Number(part)] as Placeholder)))
            .filter((part) => part !== '');
    }
}

/** Encodes what a request line cannot hold. Everything else, `%2F` included, stays as it was written. */
export function encodeLiteral(text: string): string {
    return text.replace(/[^!#-;=?-~]+|%(?![\da-f]{2})/gi, percentEncode);
}
