import { EffectError, messageOf } from '../base/errors';
import type { Driver, Location } from './driver';
import { readIdentity } from './identity';
import { migrate, VERSION_TABLE } from './migrations';
import { fromStored, toStored } from './text';
import type { Database, SqlValue, Statement } from './types';

/** What both kinds of database share: opening on first use, safe text, and the wording of failures. */
export class LazyDatabase implements Database {
    /** Whether anything has tried to use it, with success or not. */
    public isNeeded = false;
    /** Known once it has been opened. */
    public id: string | undefined;
    private driver: Driver | undefined;
    private opening: Promise<Driver> | undefined;
    private isClosed = false;

    public constructor(private readonly location: Location) {}

    public async read<Row>(sql: string, values: readonly SqlValue[] = []): Promise<Row[]> {
        return fromStored(await this.use((driver) => driver.read(sql, toStored(values)))) as Row[];
    }

    public async write<Row>(sql: string, values: readonly SqlValue[] = []): Promise<Row[]> {
        return fromStored(await this.use((driver) => driver.write(sql, toStored(values)))) as Row[];
    }

    public change(sql: string, values: readonly SqlValue[]): Promise<number> {
        return this.use((driver) => driver.change(sql, toStored(values)));
    }

    public writeAll(statements: readonly Statement[]): Promise<boolean> {
        const stored = statements.map(({ sql, values }) => ({ sql, values: toStored(values) }));
        return this.use((driver) => driver.writeAll(stored));
    }

    public readId(): Promise<string> {
        return this.use((driver) => this.identify(driver));
    }

    public async exists(): Promise<boolean> {
        if (this.driver !== undefined) return true;
        if (this.opening !== undefined) return this.use(() => Promise.resolve(true));
        if (!this.location.mayExist()) return false;
        try {
            const driver = await this.location.connect();
            return await driver.hasTable(VERSION_TABLE).finally(() => driver.close());
        } catch (error) {
            throw this.failure(error);
        }
    }

    public mayExist(): boolean {
        return this.opening !== undefined || this.location.mayExist();
    }

    public async close(): Promise<void> {
        if (this.isClosed) return;
        this.isClosed = true;
        const driver = await this.opening?.catch(() => undefined);
        await driver?.close();
    }

    private async use<Result>(work: (driver: Driver) => Promise<Result>): Promise<Result> {
        if (this.isClosed) throw new EffectError('store', `The store ${this.location.name} is closed.`);
        this.isNeeded = true;
        let { driver } = this;
        try {
            driver ??= await (this.opening ??= this.open().catch(this.forgetOpening));
            return await work(driver);
        } catch (error) {
            if (driver === this.driver && driver?.isSpentBy?.(error) === true) {
                this.driver = this.opening = undefined;
                await driver.close();
            }
            throw this.failure(error);
        }
    }

    private async open(): Promise<Driver> {
        let driver: Driver | undefined;
        try {
            driver = await this.location.connect();
            await migrate(driver, this.location.name);
            await this.identify(driver);
            return (this.driver = driver);
        } catch (error) {
            await driver?.close();
            throw error;
        }
    }

    private async identify(driver: Driver): Promise<string> {
        return (this.id = `${this.location.kind}:${await readIdentity(driver)}`);
    }

    private readonly forgetOpening = (error: unknown): never => {
        this.opening = undefined;
        throw error;
    };

    // The driver's error is not kept as the cause: its other fields may hold a row's values or the connection.
    private failure(error: unknown): EffectError {
        if (error instanceof EffectError) return error;
        const cause = messageOf(error).replace(/\.$/, '');
        return new EffectError('store', `The store ${this.location.name} is not available: ${cause}.`);
    }
}
