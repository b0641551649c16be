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

/** Reads one expression and stops at the first thing that cannot continue it. */
export class Parser {
    private depth = 0;
    /** How many calls are open. In a pattern, `\b` is no backspace. */
    private calls = 0;

    public constructor(private readonly scanner: Scanner) {}

    public expression(loosest = 0): Node {
        const { scanner } = this;
        if (++this.depth > DEEPEST) throw new SourceError(TOO_DEEP, scanner.offset);
        let left = this.unary();
        let hasCompared = false;
        for (let match = scanner.peek(tokens.OPERATOR); match !== undefined; match = scanner.peek(tokens.OPERATOR)) {
            const operator = tokens.operatorOf(match[0]);
            const level = levelOf(operator);
            if (level < loosest) break;
            if (hasCompared && level === COMPARISON) {
                throw new SourceError('Comparisons cannot be chained. Write "a < b and b < c".', match.index);
            }
            hasCompared = level === COMPARISON;
            scanner.offset += match[0].length;
            const right = this.expression(level === POWER ? level : level + 1);
            left = { type: 'binary', offset: match.index, operator, left, right };
        }
        this.depth--;
        return left;
    }

    private unary(): Node {
        const { scanner } = this;
        const offset = scanner.skipSpace();
        if (scanner.accept('-')) return { type: 'negate', offset, operand: this.expression(UNARY) };
        if (scanner.accept('!')) return { type: 'not', offset, operand: this.expression(UNARY) };
        if (scanner.take(tokens.NOT)) {
            // `not(a) = b` reads as a call, and `not a = b` as in English.
            return { type: 'not', offset, operand: this.expression(scanner.peek(/\(/y) ? UNARY : COMPARISON) };
        }
        return scanner.take(tokens.IF) ? this.conditional(offset) : this.members(this.primary(offset));
    }

    private conditional(offset: number): Node {
        const condition = this.expression();
        if (!this.scanner.take(tokens.THEN)) throw this.scanner.unexpected('"then"');
        const whenTrue = this.expression();
        if (!this.scanner.take(tokens.ELSE)) throw this.scanner.unexpected('"else"');
        return { type: 'if', offset, condition, whenTrue, whenFalse: this.expression() };
    }

    private members(start: Node): Node {
        const { scanner } = this;
        for (let target = start; ;) {
            if (scanner.takeAdjacent(/@\p{L}/uy)) {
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
        const called = this.functionName();
        if (called !== undefined) {
            this.calls++;
            const args = this.sequence(')', () => this.argument());
            this.calls--;
            return { type: 'call', offset, name: called, args };
        }
        const name = scanner.accept('@') ? '@' : scanner.take(tokens.NAME)?.[0];
        if (name === undefined) throw scanner.unexpected('a value');
        return { type: 'name', offset, name };
    }

    private literal(offset: number): Value | undefined {
        const { scanner } = this;
        const digits = scanner.take(tokens.NUMBER)?.[0];
        if (digits !== undefined) return numberFrom(digits.replace(/^0+(?=\d)/, ''));
        const constant = scanner.take(tokens.CONSTANT)?.[0].toLowerCase();
        if (constant !== undefined) return constant === 'null' ? null : constant === 'true';
        const period = scanner.take(tokens.DURATION)?.[0];
        if (period === undefined) return scanner.takeText(this.calls > 0);
        const duration = parseDuration(period);
        if (duration === undefined) throw new SourceError(`${period} is not a duration like P1Y2M3DT4H5M6S.`, offset);
        return duration;
    }

    /** `a and b(…)` looks like a name of three words, so words with a keyword must be a known function. */
    private functionName(): string | undefined {
        const match = this.scanner.peek(tokens.CALL);
        if (match === undefined) return undefined;
        const name = tokens.normalise(match[1] ?? '');
        if (!FUNCTIONS.has(name) && name.split(' ').some((word) => tokens.KEYWORD.test(word))) return undefined;
        this.scanner.offset += match[0].length;
        return name;
    }

    private argument(): Node {
        const head = this.scanner.take(tokens.LAMBDA);
        if (head === undefined) return this.expression();
        const [offset, variables, body] = [head.index, head.slice(1).filter(Boolean), this.expression()];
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
