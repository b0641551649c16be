/** One line of the report. A figure that is only for information has an empty target, and holds. */
export interface Figure {
    name: string;
    figure: string;
    target: string;
    holds: boolean;
}

export interface Options {
    rounds: number;
}

export function median(values: readonly number[]): number {
    return values.toSorted((left, right) => left - right)[values.length >> 1] ?? NaN;
}

export function whole(value: number): string {
    return Math.round(value).toLocaleString('en');
}

export function information(name: string, figure: string): Figure {
    return { name, figure, target: '', holds: true };
}

/** CPU against a rival's. `times` is how many times less it should be. */
export function against(name: string, ours: number, rival: string, theirs: number, times?: number): Figure {
    const figure = `${whole(ours)} µs, ${rival} ${whole(theirs)} µs: ${(theirs / ours).toFixed(1)}x less`;
    if (times === undefined) return information(name, figure);
    return { name, figure, target: `${times}x less`, holds: theirs >= ours * times };
}
