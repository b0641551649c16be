import { EffectError } from '../../base/errors';
import type { Site } from '../../config/site';
import { readTextFile } from '../../config/text-file';

/** As the mysql client, Prisma, JDBC and Go write it, without "-" and "_". */
const MODE_KEYS = new Set(['sslmode', 'ssl', 'sslaccept', 'usessl', 'requiressl', 'tls']);
const CA_KEYS = new Set(['sslca', 'sslrootcert']);

/** From the weakest. mysql2 cannot fall back to clear text, so "preferred" insists too. */
const MODES: [RegExp, object | undefined][] = [
    [/^(?:disabled?|false|0)$/, undefined],
    [/^(?:prefer(?:red)?|required?|true|1)$/, { verifyIdentity: true }],
    [/^(?:noverify|skipverify|acceptinvalidcerts)$/, { rejectUnauthorized: false }],
    [/^verifyca$/, { verifyIdentity: false }],
    [/^(?:verifyidentity|verifyfull|strict)$/, { verifyIdentity: true }],
];

const plain = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');

/** mysql2 knows only `ssl={…}`. It ignores every other way to ask for TLS, and connects in clear text. */
export function withMysqlTls(address: string, site: Site): string {
    const [start = '', query = ''] = address.split(/\?(.*)/s);
    const parameters = new URLSearchParams(query);
    const asked = [...parameters].filter(([key]) => /ssl|tls/i.test(key));
    if (asked.every(([key, value]) => key === 'ssl' && /^(?:\{|Amazon RDS$)/.test(value))) return address;
    let strongest = 0;
    let ca: string | undefined;
    for (const [key, value] of asked) {
        parameters.delete(key);
        if (CA_KEYS.has(plain(key))) ca = readTextFile(site.resolvePath(value));
        const mode = CA_KEYS.has(plain(key))
            ? 1
            : MODES.findIndex(([pattern]) => MODE_KEYS.has(plain(key)) && pattern.test(plain(value)));
        if (mode < 0) {
            const known = 'ssl-mode=REQUIRED, VERIFY_CA, NO_VERIFY or DISABLED, and ssl-ca=FILE';
            throw new EffectError('configuration', `"${key}" in "connection" is not understood. For TLS use ${known}.`);
        }
        strongest = Math.max(strongest, mode);
    }
    const ssl = MODES[strongest]?.[1];
    if (ssl !== undefined) parameters.set('ssl', JSON.stringify({ ...ssl, ca }));
    return `${start}?${parameters.toString()}`;
}
