import { z } from 'zod';
import { template } from '../../../config/fields';
import type { Site } from '../../../config/site';
import type { Scope } from '../../../language/scope';
import type { Template } from '../../../language/template';
import type { Value } from '../../../language/value';
import { escapeHtml } from '../../escape';
import { compileField, detailedFieldSchema, fieldTypeSchema } from '../fields';
import type { FormFile } from '../form';
import { element, tag } from './page';

const detailedSchema = detailedFieldSchema.extend({
    label: template().optional().describe('What the page calls the field. Default: its name.'),
    required: z.boolean().optional().describe('Whether it must be filled in, or for a boolean, ticked.'),
});

export const controlSchema = z.union([fieldTypeSchema, detailedSchema]);

type Definition = z.output<typeof detailedSchema>;
type Given = readonly (string | FormFile)[];
type Kind = 'input' | 'area' | 'lines' | 'rows' | 'select' | 'checkbox' | 'checkboxes' | 'file';

/** A field as a person sees it. */
export interface Control {
    /** Unique on the page, whatever the field's name holds. */
    readonly id: string;
    readonly isFile: boolean;
    label(scope: Scope): string;
    /** Undefined when it was not sent. Throws an error whose message follows the label: "must be a number". */
    read(given: Given): Value | undefined;
    html(scope: Scope, given: Given, problem: string | undefined): string;
}

/** A number is typed as text: a browser's number control drops a comma without a word, so 1,5 becomes 15. */
const INPUT_TYPES: Partial<Record<Definition['type'], string>> = {
    date: 'date',
    datetime: 'datetime-local',
    user: 'email',
};

export function compileLabel(name: string, label: Template | undefined): (scope: Scope) => string {
    const words = name.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`);
    const plain = words.replace(/[_-]+/g, ' ').replace(/^./u, (letter) => letter.toUpperCase());
    return (scope) => label?.render(scope).trim() || plain;
}

function kindOf({ type, choices, multiple }: Definition): Kind {
    if (type === 'file') return 'file';
    if (type === 'boolean') return 'checkbox';
    if (type === 'table') return 'rows';
    if (type === 'text' || type === 'discussion') return 'area';
    if (choices !== undefined) return multiple === true ? 'checkboxes' : 'select';
    return multiple === true ? 'lines' : 'input';
}

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim() !== '');

/** Nobody types XML, so a table is also taken as lines. Cells pasted from a spreadsheet have tabs between them. */
function tableXml(text: string): string {
    if (text.trim() === '' || /^\s*<(?:\?xml|list)\b/.test(text)) return text;
    const separator = text.includes('\t') ? '\t' : ';';
    const rowOf = (line: string): string =>
        line
            .split(separator)
            .map((cell) => `<col>${escapeHtml(cell.trim())}</col>`)
            .join('');
    const rows = linesOf(text).map((line) => `<row>${rowOf(line)}</row>`);
    return `<list>${rows.join('')}</list>`;
}

function hintOf(kind: Kind, { type, required, format, columns }: Definition, given: Given): string {
    const isPicked = kind === 'input' && (format ?? 'yyyy-MM-dd') === 'yyyy-MM-dd';
    const form = type === 'date' ? (format ?? 'yyyy-MM-dd') : type === 'datetime' && 'yyyy-MM-dd HH:mm';
    const hints = [
        required === true && 'Required.',
        kind === 'lines' && 'One on each line.',
        kind === 'rows' &&
            `One row on each line, with ";" between its cells${columns ? `: ${columns.join('; ')}` : '.'}`,
        form && !isPicked && `In the form ${form}.`,
        // No page can fill in a file.
        given.some((item) => typeof item === 'object' && item.filename !== '') && 'Choose the file again.',
    ];
    return hints.filter(Boolean).join(' ');
}

export function compileControl(name: string, written: z.output<typeof controlSchema>, id: string, site: Site): Control {
    const definition: Definition = typeof written === 'string' ? { type: written } : written;
    const { type, choices = [], format = 'yyyy-MM-dd', multiple } = definition;
    const field = compileField(definition, site);
    const kind = kindOf(definition);
    const label = compileLabel(name, definition.label);
    const partsOf = (item: string | FormFile): Given => {
        if (typeof item !== 'string') return [item];
        const text = item.replaceAll('\r\n', '\n');
        return kind === 'lines' && text !== '' ? text.split('\n') : [kind === 'rows' ? tableXml(text) : text];
    };
    return {
        id,
        isFile: kind === 'file',
        label,
        read(given) {
            // A browser says nothing of a box that is not ticked.
            const sent = given.length === 0 && kind === 'checkbox' ? ['false'] : given.flatMap(partsOf);
            const value = field.read(sent);
            const isEmpty = [value].flat().every((item) => !item || (typeof item === 'string' && item.trim() === ''));
            if (field.required && isEmpty && ![value].flat().includes(0))
                throw new Error(kind === 'checkbox' ? 'must be ticked' : 'is required');
            return sent.length === 0 && kind !== 'checkboxes' ? undefined : value;
        },
        html(scope, given, problem) {
            const texts = given.filter((item) => typeof item === 'string');
            const [text = ''] = texts;
            const hint = hintOf(kind, definition, given);
            const notes = [
                hint && element('p', hint, { class: 'hint', id: `${id}-hint` }),
                problem && element('p', `${label(scope)} ${problem}.`, { class: 'error', id: `${id}-error` }),
            ].join('');
            const describedBy = [hint && `${id}-hint`, problem && `${id}-error`].filter(Boolean).join(' ') || undefined;
            // With "required" the browser would show a bubble of its own, for one field at a time.
            const common = {
                id,
                name,
                'aria-required': field.required && 'true',
                'aria-invalid': problem && 'true',
                'aria-describedby': describedBy,
            };
            const box = (caption: string, attributes: Parameters<typeof tag>[1]): string =>
                `<label class="choice">${tag('input', { type: 'checkbox', ...attributes })}${escapeHtml(caption)}</label>`;
            const labelled = (control: string): string =>
                `<div class="field">${element('label', label(scope), { for: id })}${notes}${control}</div>`;
            switch (kind) {
                case 'checkbox': {
                    const checked = /^(?:true|yes|on|1)$/i.test(text);
                    return `<div class="field">${box(label(scope), { ...common, value: 'true', checked })}${notes}</div>`;
                }
                case 'checkboxes': {
                    const boxes = choices.map((value) => box(value, { name, value, checked: texts.includes(value) }));
                    const opening = tag('fieldset', { class: 'field', id, 'aria-describedby': describedBy });
                    return `${opening}${element('legend', label(scope))}${notes}${boxes.join('')}</fieldset>`;
                }
                case 'select': {
                    const options = ['', ...choices].map((value) =>
                        element('option', value, { value, selected: value === text }),
                    );
                    return labelled(`${tag('select', common)}${options.join('')}</select>`);
                }
                case 'file':
                    return labelled(tag('input', { type: 'file', ...common, multiple }));
                case 'input': {
                    const inputType = (format === 'yyyy-MM-dd' && INPUT_TYPES[type]) || 'text';
                    return labelled(tag('input', { type: inputType, ...common, value: text }));
                }
                default:
                    // A browser drops the first line break of a text area.
                    return labelled(
                        element('textarea', `${/^[\r\n]/.test(text) ? '\n' : ''}${texts.join('\n')}`, {
                            ...common,
                            rows: '4',
                        }),
                    );
            }
        },
    };
}
