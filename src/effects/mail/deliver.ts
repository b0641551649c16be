import MailComposer from 'nodemailer/lib/mail-composer';
import type { SMTPError } from 'nodemailer/lib/smtp-connection';
import { messageOf } from '../../base/errors';
import { failedReply, reply, type Reply } from '../reply';
import type { Letter } from './compose';
import type { Delivered, DeliveryRecord } from './delivery-record';
import { isPassing, type Mailer } from './smtp';

function noteOn({ recipient = '', response = '' }: SMTPError): string {
    return `The mail server refused ${recipient}: ${response}`;
}

function withOutcome(before: Delivered, accepted: string[], refusals: SMTPError[]): Delivered {
    return {
        messageId: before.messageId,
        accepted: [...before.accepted, ...accepted],
        rejected: [...before.rejected, ...refusals.map(({ recipient = '' }) => recipient)],
        notes: [...before.notes, ...refusals.map(noteOn)],
    };
}

function sentReply({ notes, ...delivered }: Delivered): Reply {
    return { ...reply(202, delivered), notes };
}

/** Tells the operator, who might otherwise send the whole mail anew, that some have it. */
function partlySent(failed: Reply, { accepted }: Delivered): Reply {
    if (failed.failure === undefined) return failed;
    const reason = `${failed.failure.reason} The server has already taken the mail for ${accepted.length} of its recipients.`;
    return { ...failed, reason, failure: { ...failed.failure, reason } };
}

/** Sends to those for whom no earlier attempt has settled it. */
export async function deliver(
    mailer: Mailer,
    letter: Letter,
    record: DeliveryRecord,
    timeoutMs: number,
): Promise<Reply> {
    let earlier: Delivered | undefined;
    try {
        earlier = await record.read();
    } catch (error) {
        return failedReply('unsent', messageOf(error));
    }
    const mail = new MailComposer({
        ...letter,
        attachments: letter.attachments.map(({ bytes, ...file }) => ({ ...file, content: bytes })),
        messageId: earlier?.messageId,
        disableFileAccess: true,
        disableUrlAccess: true,
    }).compile();
    const before = earlier ?? { messageId: mail.messageId(), accepted: [], rejected: [], notes: [] };
    const settled = new Set([...before.accepted, ...before.rejected]);
    const envelope = mail.getEnvelope();
    const to = envelope.to.filter((address) => !settled.has(address));
    if (to.length === 0) return sentReply(before);

    const sent = await mailer.send({ ...envelope, to }, await mail.build(), timeoutMs);
    if ('status' in sent) {
        if (earlier === undefined) return sent;
        if (sent.failure !== undefined) return partlySent(sent, earlier);
        const refusals = to.map((recipient) => ({ recipient, response: sent.detail }) as SMTPError);
        return sentReply(withOutcome(earlier, [], refusals));
    }
    const refusals = sent.rejectedErrors ?? [];
    const deferred = refusals.filter(isPassing);
    const delivered = withOutcome(
        before,
        sent.accepted,
        refusals.filter((refusal) => !isPassing(refusal)),
    );
    if (deferred.length === 0) {
        if (earlier !== undefined) await record.save(delivered);
        return sentReply(delivered);
    }
    const reason = `The mail server put off ${deferred.length} of the recipients with code ${deferred[0]?.responseCode}.`;
    // Without the record, a repeat would go to all.
    const failed = (await record.save(delivered))
        ? failedReply('unsent', reason)
        : failedReply('unanswered', `${reason} The store could not record which.`);
    return partlySent({ ...failed, detail: deferred.map(noteOn).join(' ') }, delivered);
}
