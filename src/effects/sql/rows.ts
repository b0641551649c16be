import { messageOf } from '../../base/errors';
import { Binary, setField, type Value, type ValueRecord } from '../../language/value';

/** The result cannot be given, and the statement is undone. */
export class ResultError extends Error {
    public constructor(
        public readonly status: number,
        message: string,
    ) {
        super(message);
    }
}

export function tooLarge(mostBytes: number): ResultError {
    return new ResultError(
        413,
        `The result is larger than ${mostBytes} bytes (MAX_REPLY_BYTES). Select fewer rows or columns.`,
    );
}

export interface Column<Raw> {
    readonly name: string;
    readonly convert: (raw: Raw) => Value;
}

const SMALL_VALUE = 6;

/** Gathers a result as it arrives, and gives up as soon as it is too large. */
export class Rows {
    public readonly records: ValueRecord[] = [];
    private size = 0;
    private hasFailed = false;

    public constructor(private readonly mostBytes: number) {}

    public add<Raw>(columns: readonly Column<Raw>[], cells: readonly (Raw | null)[]): void {
        const record: ValueRecord = {};
        columns.forEach(({ name, convert }, index) => {
            const raw = cells[index] ?? null;
            this.size +=
                name.length + SMALL_VALUE + (typeof raw === 'string' || raw instanceof Uint8Array ? raw.length : 0);
            if (this.size > this.mostBytes) throw tooLarge(this.mostBytes);
            if (Object.hasOwn(record, name))
                throw new ResultError(400, `The result has two columns named "${name}". Rename one with AS.`);
            setField(record, name, raw === null ? null : convert(raw));
        });
        this.records.push(record);
    }

    /** For a driver's event handler, where a throw would end the process. */
    public addOr<Raw>(
        reject: (error: Error) => void,
        columns: readonly Column<Raw>[],
        cells: readonly (Raw | null)[],
    ): void {
        if (this.hasFailed) return;
        try {
            this.add(columns, cells);
        } catch (error) {
            this.hasFailed = true;
            reject(
                error instanceof ResultError
                    ? error
                    : new ResultError(400, `The result cannot be read: ${messageOf(error)}`),
            );
        }
    }
}

export function binaryOf(bytes: Uint8Array): Binary {
    return new Binary(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
}

/** ISO 8601, made from the server's text so that no time zone or rounding comes between. */
export function isoTimestamp(text: string): string {
    return text.replace(/^([\d-]+) (?=\d)/, '$1T').replace(/(?<=T.*[+-]\d\d)$/, ':00');
}
