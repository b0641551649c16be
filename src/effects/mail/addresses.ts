import { EffectError } from '../../base/errors';
import { plainText } from '../../language/json';
import type { Scope } from '../../language/scope';
import { Template } from '../../language/template';
import type { Value } from '../../language/value';
import { MarkedText } from '../marked';

export interface Mailbox {
    readonly name: string;
    readonly address: string;
}

export class AddressError extends EffectError {
    public constructor(message: string) {
        super('input', message);
    }
}

const LONGEST = 1000;
const ENTRY = /(?:"[^"]*"|[^,;])+/g;
const WITH_NAME = /^(?:"([^"]*)"\s*|([^<>@"]*))<([^<>]*)>$/;
const ADDRESS = /^[^\s\p{C}@<>()[\]\\,;:"]+@[\p{L}\p{M}\p{N}_-]+(?:\.[\p{L}\p{M}\p{N}_-]+)*$/u;

function split(entry: string): Mailbox {
    const [, quoted, bare = '', address = entry] = WITH_NAME.exec(entry) ?? [];
    return { name: quoted ?? bare.trim(), address: address.trim() };
}

function checked(field: string, { name, address }: Mailbox): Mailbox {
    if (/[\r\n]/.test(name + address)) throw new AddressError(`"${field}" must not hold a line break.`);
    if (address.length < LONGEST && ADDRESS.test(address)) return { name, address };
    const hint = /@.*@/.test(address.slice(0, LONGEST)) ? ' Give several addresses as a list.' : '';
    throw new AddressError(`${JSON.stringify(address.slice(0, 80))} in "${field}" is not one mail address.${hint}`);
}

function mailboxesOf(field: string, value: Value | undefined): Mailbox[] {
    const entries = [value].flat().map((item) => plainText(item).trim());
    return entries.filter((entry) => entry !== '').map((entry) => checked(field, split(entry)));
}

/** Only the configuration's own commas separate addresses, so a value gives several only by being a list. */
export function compileAddresses(field: string, templates: readonly Template[] = []): (scope: Scope) => Mailbox[] {
    const readers = templates.flatMap((template) => {
        const marked = new MarkedText(
            template.parts.map((part) => (typeof part === 'string' ? part : (part.fixed ?? part))),
        );
        const templateOf = (piece: string): Template => new Template(piece, marked.partsOf(piece));
        return (marked.text.match(ENTRY) ?? []).map((entry): ((scope: Scope) => Mailbox[]) => {
            const written = split(entry.trim());
            const [name, address] = [templateOf(written.name), templateOf(written.address)];
            if (written.name !== '')
                return (scope) => [checked(field, { name: name.render(scope), address: address.render(scope).trim() })];
            return (scope) => mailboxesOf(field, address.value(scope));
        });
    });
    return (scope) => readers.flatMap((read) => read(scope));
}
