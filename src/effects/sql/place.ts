import { MARK } from '../marked';

const GROUP = /\([^()]*\)/g;
const OPERATOR = String.raw`(?:[-+*/%^&|<>]|\b(?:DIV|MOD)\b)`;
const ENDS_IN_OPERATOR = new RegExp(String.raw`${OPERATOR}\s*$`, 'i');
const STARTS_WITH_OPERATOR = new RegExp(String.raw`^\s*${OPERATOR}`, 'i');
const AFTER_EQUALS = /(?:(?<![<>:])=|<>|<=>|\bLIKE)\s*$/i;
const BEFORE_EQUALS = /^\s*(?:!?=|<>|<=>|(?:NOT\s+)?IN\b)/i;
const AFTER_PLACEHOLDER = new RegExp(String.raw`${MARK}\s*(?:[<>=!]+|BETWEEN)\s*$`, 'i');
const BEFORE_PLACEHOLDER = new RegExp(String.raw`^\s*(?:[<>=!]+|BETWEEN)\s*${MARK}(?!\s*::)`, 'i');
const NEGATED = /\bNOT\b(?!\s+NULL)(?:(?!\b(?:AND|OR|THEN|WHERE)\b)[^(])*\(|(?<!UNION\s+)\bALL\s*\(|\bEXCEPT\b/i;

/** Leaves out closed parentheses, so that each "(" in the result encloses what follows `code`. */
export function withoutGroups(code: string): string {
    const shorter = code.replace(GROUP, ' _ ');
    return shorter === code ? code : withoutGroups(shorter);
}

/** Where a placeholder stands in a statement, as far as the words around it tell. */
export class Place {
    private readonly before: string;
    private readonly after: string;

    /** `code` is the statement with its strings, quoted names and comments blanked. */
    public constructor(code: string, start: number, end: number) {
        this.before = withoutGroups(code.slice(0, start));
        this.after = code.slice(end);
    }

    /** The word or sign before the parentheses in which it is a whole item: `IN`, `VALUES`, a function's name. */
    public get list(): string {
        if (!/[(,]\s*$/.test(this.before) || !/^\s*[,)]/.test(this.after)) return '';
        return /(\w+|\S)\s*\((?!\s*SELECT\b)[^(]*$/i.exec(this.before)?.[1]?.toUpperCase() ?? '';
    }

    /** The fewer rows match here, the more the statement takes. */
    public get isNegated(): boolean {
        return NEGATED.test(this.before);
    }

    /** For PostgreSQL. */
    public get takesArray(): boolean {
        return /\b(?:ANY|ALL|unnest)\s*\(\s*$/i.test(this.before) || /^\s*::\s*[\w ]+\[\]/.test(this.after);
    }

    /** A function makes rows of a JSON list. */
    public get unpacksJson(): boolean {
        return /\bjsonb?_(?:each|table|array_elements\w*|to_recordset)\s*\(\s*$/i.test(this.before);
    }

    /** It is stored in a column or tested for equality, so the other side has the type. */
    public get meetsColumn(): boolean {
        if (/^(?:IN|VALUES?|ROW|[=,(])$/.test(this.list)) return true;
        if (this.meetsPlaceholder) return false;
        if (AFTER_EQUALS.test(this.before)) return !STARTS_WITH_OPERATOR.test(this.after);
        return BEFORE_EQUALS.test(this.after) && !ENDS_IN_OPERATOR.test(this.before);
    }

    /** It is compared, and what it is compared with may have no type either. */
    public get mayLackType(): boolean {
        if (/^\s*::/.test(this.after)) return false;
        return this.meetsPlaceholder || /^(?:GREATEST|LEAST)$/.test(this.list);
    }

    private get meetsPlaceholder(): boolean {
        return AFTER_PLACEHOLDER.test(this.before) || BEFORE_PLACEHOLDER.test(this.after);
    }
}
