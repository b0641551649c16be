import { z } from 'zod';
import { EffectError } from '../../base/errors';
import { anyValue, template } from '../../config/fields';
import { EMPTY_SCOPE, type Scope } from '../../language/scope';
import { Template } from '../../language/template';
import type { Value } from '../../language/value';
import type { EffectContext } from '../define';
import { type Attached, attachedOf } from '../files';
import { compileTextBody } from '../http/text-body';
import { timeoutSeconds } from '../timeout';
import { withWrittenFiles } from '../written-files';
import { AddressError, compileAddresses, type Mailbox } from './addresses';

const addresses = z.union([template(), z.array(template())]).optional();

export const mailArguments = z.strictObject({
    to: addresses.describe('Recipients. A placeholder gives one address, or several when its value is a list.'),
    cc: addresses.describe('Recipients of a copy.'),
    bcc: addresses.describe('Recipients whom the others do not see.'),
    from: template().optional().describe('The sender. Default: MAIL_FROM.'),
    replyTo: addresses.describe('Where answers go.'),
    subject: template().optional().describe('The subject, on one line.'),
    body: template().optional().describe('The plain text.'),
    html: template().optional().describe('The HTML. Values are escaped.'),
    escapeHtml: z
        .boolean()
        .default(true)
        .describe('False inserts values into "html" as they are, for HTML that you trust.'),
    attachments: anyValue()
        .optional()
        .describe('Files, each {filename, contentType} with one of base64, text, content and path.'),
    timeout: timeoutSeconds(),
});

export interface Letter extends Record<'to' | 'cc' | 'bcc' | 'replyTo', Mailbox[]> {
    readonly from: Mailbox | undefined;
    readonly subject: string;
    readonly text: string | undefined;
    readonly html: string | undefined;
    readonly attachments: Attached[];
}

function oneLine(label: string, text: string): string {
    if (/[\r\n]/.test(text)) throw new EffectError('input', `${label} must not hold a line break.`);
    return text;
}

function senderIn(field: string, [sender, another]: Mailbox[]): Mailbox | undefined {
    if (another !== undefined) throw new AddressError(`"${field}" must be one address.`);
    return sender;
}

/** Only content is taken: nodemailer would also read a `path` or fetch an `href`. */
function attachmentsOf(value: Value | undefined): Attached[] {
    const items = [value ?? []].flat().flat();
    return items
        .filter((item) => item !== null)
        .map((item, index) => {
            const file = attachedOf(item, `attachment ${index + 1}`);
            if (file === undefined) {
                throw new EffectError(
                    'input',
                    `Attachment ${index + 1} must be {filename, contentType, base64}; a path or a URL from a message is never read.`,
                );
            }
            oneLine(`The name of attachment ${index + 1}`, file.filename ?? '');
            return file;
        });
}

export function compileLetter(
    options: z.output<typeof mailArguments>,
    { site, settings }: EffectContext,
): (scope: Scope) => Letter {
    const { subject, body, html } = options;
    const files = site.at('attachments');
    const attachments = files.structure(withWrittenFiles(options.attachments ?? [], files, true));
    const field = (name: 'to' | 'cc' | 'bcc' | 'replyTo' | 'from'): ((scope: Scope) => Mailbox[]) => {
        const templates = [options[name] ?? []].flat();
        site.at(name).attempt(() =>
            compileAddresses(
                name,
                templates.filter(({ constant }) => constant !== undefined),
            )(EMPTY_SCOPE),
        );
        return compileAddresses(name, templates);
    };
    const [to, cc, bcc, replyTo, from] = [field('to'), field('cc'), field('bcc'), field('replyTo'), field('from')];
    const defaultFrom = options.from?.constant
        ? undefined
        : site.attempt(() =>
              senderIn(
                  'MAIL_FROM',
                  compileAddresses('MAIL_FROM', [new Template('', [settings.mailFrom ?? ''])])(EMPTY_SCOPE),
              ),
          );
    const readHtml = html && compileTextBody(html, options.escapeHtml ? 'text/html' : 'text/plain');
    if ((options.to ?? options.cc ?? options.bcc) === undefined) site.error('A mail needs "to", "cc" or "bcc".');
    return (scope) => {
        const recipients = { to: to(scope), cc: cc(scope), bcc: bcc(scope) };
        if (Object.values(recipients).flat().length === 0) throw new AddressError('The mail has no recipient.');
        return {
            from: senderIn('from', from(scope)) ?? defaultFrom,
            ...recipients,
            replyTo: replyTo(scope),
            subject: oneLine('"subject"', subject?.render(scope) ?? ''),
            text: body?.render(scope),
            html: readHtml?.(scope),
            attachments: attachmentsOf(attachments(scope)),
        };
    };
}
