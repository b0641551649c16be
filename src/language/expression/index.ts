import { limited } from '../budget';
import { Scanner } from '../scanner';
import type { Names, Scope } from '../scope';
import type { Value } from '../value';
import { compile, contextOf } from './compile';
import { Parser } from './parser';

/** Throws a `SourceError` for a mistake in `source`. The result throws an `EffectError` for data that it cannot take. */
export function compileExpression(source: string, names: Names): (scope: Scope) => Value {
    const scanner = new Scanner(source, 'expression');
    const tree = new Parser(scanner).expression();
    if (!scanner.atEnd()) throw scanner.unexpected('an operator or the end of the expression');
    return limited(compile(tree, contextOf(names)));
}
