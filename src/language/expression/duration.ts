import { Scalar } from '../value';
import { fail } from './failure';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const unit = (amount: number, letter: string): string => (amount === 0 ? '' : `${amount}${letter}`);

/** Months and working days have no fixed length, so they are kept apart from the rest. */
export class Duration extends Scalar {
    public readonly kind = 'a duration';

    public constructor(
        public readonly milliseconds: number,
        public readonly months = 0,
        public readonly workingDays = 0,
    ) {
        super();
        if (![milliseconds, months, workingDays].every(Number.isSafeInteger)) {
            fail('A duration cannot be this long, or hold part of a month or of a working day.');
        }
    }

    public get isFixed(): boolean {
        return this.months === 0 && this.workingDays === 0;
    }

    public plus({ milliseconds, months, workingDays }: Duration): Duration {
        return new Duration(this.milliseconds + milliseconds, this.months + months, this.workingDays + workingDays);
    }

    public times(factor: number): Duration {
        return new Duration(Math.round(this.milliseconds * factor), this.months * factor, this.workingDays * factor);
    }

    public dividedBy(divisor: number): Duration {
        if (divisor === 0) fail('A duration cannot be divided by zero.');
        return new Duration(Math.round(this.milliseconds / divisor), this.months / divisor, this.workingDays / divisor);
    }

    /** The length in milliseconds, for those that have one. */
    public length(): number {
        if (!this.isFixed) fail('A duration of months or working days has no fixed length. Add it to a date first.');
        return this.milliseconds;
    }

    public toString(): string {
        const { milliseconds, months, workingDays } = this;
        const parts = [milliseconds, months, workingDays];
        if (parts.some((part) => part < 0) && parts.every((part) => part <= 0)) return `-${this.times(-1).toString()}`;
        const calendar = unit(Math.trunc(months / 12), 'Y') + unit(months % 12, 'M');
        const days = unit(workingDays, 'WD') + unit(Math.trunc(milliseconds / DAY), 'D');
        const time =
            unit(Math.trunc((milliseconds % DAY) / HOUR), 'H') +
            unit(Math.trunc((milliseconds % HOUR) / MINUTE), 'M') +
            unit((milliseconds % MINUTE) / SECOND, 'S');
        return calendar + days + time === '' ? 'PT0S' : `P${calendar}${days}${time === '' ? '' : `T${time}`}`;
    }
}

const whole = (letter: string): string => String.raw`(?:(-?\d{1,15})${letter})?`;
const decimal = (letter: string): string => String.raw`(?:(-?\d{1,15}(?:\.\d{1,9})?)${letter})?`;
const ISO_DURATION = new RegExp(
    `^(-)?P(?!$)${['Y', 'M', 'WD', 'W', 'D'].map(whole).join('')}(?:T(?!$)${['H', 'M', 'S'].map(decimal).join('')})?$`,
);

/** ISO 8601, with `WD` for working days. */
export function parseDuration(text: string): Duration | undefined {
    const match = ISO_DURATION.exec(text.trim());
    if (match === null) return undefined;
    const part = (group: number): number => Number(match[group] ?? 0);
    const milliseconds = Math.round(
        (part(5) * 7 + part(6)) * DAY + part(7) * HOUR + part(8) * MINUTE + part(9) * SECOND,
    );
    const months = part(2) * 12 + part(3);
    if (!Number.isSafeInteger(milliseconds) || !Number.isSafeInteger(months)) return undefined;
    const duration = new Duration(milliseconds, months, part(4));
    return match[1] === undefined ? duration : duration.times(-1);
}
