import { SourceError } from '../../base/errors';
import type { Scanner } from '../scanner';
import { numberFrom, type Value } from '../value';
import { parseDuration } from './duration';
import { FUNCTIONS } from './functions';
import { DEEPEST, type Node, type Operator, PRECEDENCE, TOO_DEEP } from './syntax';
import * as tokens from './tokens';

const levelOf = (operator: Operator): number =>
    PRECEDENCE.findIndex((level) => (level as readonly Operator[]).includes(operator));

const COMPARISON = levelOf('=');
const POWER = levelOf('**');
const UNARY = PRECEDENCE.length;
const MOST_WORDS_OF_A_FUNCTION = 5;

/** Reads one expression and stops at the first thing that cannot continue it. */
export class Parser {
    private depth = 0;
    /** How many calls are open. In a pattern, `\b` is no backspace. */
    private calls = 0;
    /** The last answer of `word`, which is asked several times at one place. */
    private seen: { offset: number; word: string } | undefined;

    public constructor(private readonly scanner: Scanner) {}

    public expression(loosest = 0): Node {
        const { scanner } = this;
        if (++this.depth > DEEPEST) throw new SourceError(TOO_DEEP, scanner.offset);
        let left = this.unary();
        let hasCompared = false;
        for (;;) {
            const offset = scanner.skipSpace();
            const operator = this.operator();
            const level = operator === undefined ? -1 : levelOf(operator);
            if (operator === undefined || level < loosest) {
                scanner.offset = offset;
                break;
            }
            if (hasCompared && level === COMPARISON) {
                throw new SourceError('Comparisons cannot be chained. Write "a < b and b < c".', offset);
            }
            hasCompared = level === COMPARISON;
            const right = this.expression(level === POWER ? level : level + 1);
            left = { type: 'binary', offset, operator, left, right };
        }
        this.depth--;
        return left;
    }

    /** The word that comes next, or an empty text. It is not taken. */
    private word(): string {
        const offset = this.scanner.skipSpace();
        if (this.seen?.offset !== offset) this.seen = { offset, word: this.scanner.peek(tokens.WORD)?.[0] ?? '' };
        return this.seen.word;
    }

    private takeWord(): string {
        const word = this.word();
        this.scanner.offset += word.length;
        return word;
    }

    private accept(keyword: string): boolean {
        return this.word().toLowerCase() === keyword && this.takeWord() !== '';
    }

    /** It may move on although it finds none. */
    private operator(): Operator | undefined {
        const symbol = this.scanner.take(tokens.SYMBOL)?.[0];
        if (symbol !== undefined) return tokens.operatorOf(symbol);
        const word = this.takeWord().toLowerCase();
        if (word === 'not') return this.accept('in') ? 'not in' : undefined;
        return word === 'or' || word === 'and' || word === 'in' ? word : undefined;
    }

    private unary(): Node {
        const { scanner } = this;
        const offset = scanner.skipSpace();
        if (scanner.accept('-')) return { type: 'negate', offset, operand: this.expression(UNARY) };
        if (scanner.accept('!')) return { type: 'not', offset, operand: this.expression(UNARY) };
        if (this.accept('not')) {
            // `not(a) = b` reads as a call, and `not a = b` as in English.
            return { type: 'not', offset, operand: this.expression(scanner.peek(/\(/y) ? UNARY : COMPARISON) };
        }
        return this.accept('if') ? this.conditional(offset) : this.members(this.primary(offset));
    }

    private conditional(offset: number): Node {
        const condition = this.expression();
        if (!this.accept('then')) throw this.scanner.unexpected('"then"');
        const whenTrue = this.expression();
        if (!this.accept('else')) throw this.scanner.unexpected('"else"');
        return { type: 'if', offset, condition, whenTrue, whenFalse: this.expression() };
    }

    private members(start: Node): Node {
        const { scanner } = this;
        for (let target = start; ;) {
            if (scanner.source[scanner.offset] === '@' && scanner.takeAdjacent(/@\p{L}/uy)) {
                throw new SourceError('There are no activity states such as "@executed" here.', scanner.offset - 2);
            }
            if (scanner.accept('[')) {
                target = { type: 'index', offset: scanner.offset, target, key: this.expression() };
                scanner.expect(']');
            } else if (scanner.accept('.')) {
                const field = scanner.take(tokens.FIELD);
                if (field === undefined) throw scanner.unexpected('the name of a field');
                if (scanner.peek(/\(/y)) {
                    throw new SourceError('Values have no methods. Write upper(name), not name.upper().', field.index);
                }
                target = { type: 'field', offset: field.index, target, name: field[0] };
            } else return target;
        }
    }

    private primary(offset: number): Node {
        const { scanner } = this;
        const value = this.literal(offset);
        if (value !== undefined) return { type: 'literal', offset, value };
        if (scanner.accept('[')) return { type: 'list', offset, items: this.sequence(']', () => this.expression()) };
        if (scanner.accept('{')) return { type: 'object', offset, fields: this.sequence('}', () => this.field()) };
        if (scanner.accept('(')) {
            const inner = this.expression();
            scanner.expect(')');
            return inner;
        }
        if (scanner.accept('$(')) throw new SourceError('In an expression, write a name without "$(" and ")".', offset);
        const called = this.functionName(offset);
        if (called !== undefined) {
            this.calls++;
            const args = this.sequence(')', () => this.argument());
            this.calls--;
            return { type: 'call', offset, name: called, args };
        }
        if (scanner.accept('@')) return { type: 'name', offset, name: '@' };
        if (this.word() === '' || tokens.isKeyword(this.word())) throw scanner.unexpected('a value');
        return { type: 'name', offset, name: this.takeWord() };
    }

    private literal(offset: number): Value | undefined {
        const { scanner } = this;
        const digits = scanner.take(tokens.NUMBER)?.[0];
        if (digits !== undefined) return numberFrom(digits.replace(/^0+(?=\d)/, ''));
        const word = this.word();
        if (word === '') return scanner.takeText(this.calls > 0);
        if (tokens.isKeyword(word))
            return this.accept('null') ? null : this.accept('true') || (this.accept('false') ? false : undefined);
        const period = word.startsWith('P') ? scanner.take(tokens.DURATION)?.[0] : undefined;
        if (period === undefined) return undefined;
        const duration = parseDuration(period);
        if (duration === undefined) throw new SourceError(`${period} is not a duration like P1Y2M3DT4H5M6S.`, offset);
        return duration;
    }

    /**
     * A function's name may be several words, and only the first cannot be a keyword: `years and months duration`.
     * `a and b(…)` looks like one too, so words with a keyword must be a known function.
     */
    private functionName(start: number): string | undefined {
        const words: string[] = [];
        while (words.length < MOST_WORDS_OF_A_FUNCTION && this.word() !== '') words.push(this.takeWord());
        if (words.length > 0 && this.scanner.accept('(')) {
            const name = words.join(' ').toLowerCase();
            if (FUNCTIONS.has(name) || !words.some(tokens.isKeyword)) return name;
        }
        this.scanner.offset = start;
        return undefined;
    }

    /** Those before the `=>` of a lambda: `x`, `(x)` or `(x, i)`. */
    private variables(start: number): string[] | undefined {
        const { scanner } = this;
        const isList = scanner.accept('(');
        const names = [this.takeWord()];
        if (isList && scanner.accept(',')) names.push(this.takeWord());
        if (!names.includes('') && (!isList || scanner.accept(')')) && scanner.accept('=>')) return names;
        scanner.offset = start;
        return undefined;
    }

    private argument(): Node {
        const offset = this.scanner.skipSpace();
        const variables = this.variables(offset);
        if (variables === undefined) return this.expression();
        const body = this.expression();
        return { type: 'lambda', offset, variables, body, length: this.scanner.offset - offset };
    }

    private field(): [Node, Node] {
        const { scanner } = this;
        const offset = scanner.skipSpace();
        let key: Node;
        if (scanner.accept('[')) {
            key = this.expression();
            scanner.expect(']');
        } else {
            const value = scanner.takeText() ?? scanner.take(tokens.FIELD)?.[0];
            if (value === undefined) throw scanner.unexpected('the name of a field');
            key = { type: 'literal', offset, value };
        }
        scanner.expect(':');
        return [key, this.expression()];
    }

    private sequence<Item>(closing: string, parseItem: () => Item): Item[] {
        const items: Item[] = [];
        while (!this.scanner.accept(closing)) {
            items.push(parseItem());
            if (this.scanner.accept(',')) continue;
            this.scanner.expect(closing, `"," or "${closing}"`);
            break;
        }
        return items;
    }
}
