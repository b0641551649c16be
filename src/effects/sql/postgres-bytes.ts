import type { Client, Connection } from 'pg';

/** A parameter as pg takes it. It sends a Buffer as bytes, and text for the server to parse. */
export type Parameter = string | Buffer | null | Parameter[];

const BYTEA_TYPES = [17, 1001];
const FIRST_USER_TYPE = 16384;
const BYTEA_DOMAINS = `SELECT t.oid FROM pg_type t LEFT JOIN pg_type item ON item.oid = t.typelem
    WHERE t.oid = ANY($1) AND 'byteasend'::regproc IN (t.typsend, item.typsend)`;

/** Other text gives the same bytes whether or not it is parsed as a bytea. */
function isAltered(parameter: Parameter): boolean {
    if (Array.isArray(parameter)) return parameter.some(isAltered);
    return typeof parameter === 'string' && (parameter.includes('\\') || parameter.includes('\0'));
}

function asBytes(parameter: Parameter): Parameter {
    if (Array.isArray(parameter)) return parameter.map(asBytes);
    return typeof parameter === 'string' ? Buffer.from(parameter) : parameter;
}

/** The type that the server gives each parameter. Nothing is run. */
function parameterTypes(client: Client, text: string): Promise<number[]> {
    return new Promise((resolve, reject) => {
        let types: number[] = [];
        const note = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void => void (types = dataTypeIDs);
        const stopListening = (): unknown => client.connection.off('parameterDescription', note);
        client.query({
            submit(connection: Connection): void {
                connection.on('parameterDescription', note);
                connection.parse({ name: '', text, types: [] }, true);
                connection.describe({ type: 'S', name: '' }, true);
                connection.sync();
            },
            handleRowDescription: (): void => undefined,
            handleError(error: Error): void {
                stopListening();
                reject(error);
            },
            handleReadyForQuery(): void {
                stopListening();
                resolve(types);
            },
        });
    });
}

/** Text that goes into a bytea is sent as its bytes, since the server would read its backslashes as escapes. */
export async function withExactBytes(client: Client, text: string, parameters: Parameter[]): Promise<Parameter[]> {
    if (!parameters.some(isAltered)) return parameters;
    const types = await parameterTypes(client, text);
    const own = types.filter((type) => type >= FIRST_USER_TYPE);
    const domains = own.length === 0 ? [] : (await client.query<{ oid: string }>(BYTEA_DOMAINS, [own])).rows;
    const byteTypes = [...BYTEA_TYPES, ...domains.map(({ oid }) => Number(oid))];
    return parameters.map((parameter, index) =>
        byteTypes.includes(types[index] ?? 0) ? asBytes(parameter) : parameter,
    );
}
