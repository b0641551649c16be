/** Takes either alphabet. Undefined for other text, in which Node would skip what it cannot read and give other bytes. */
export function fromBase64(text: string): Buffer | undefined {
    const digits = text.replace(/\s+/g, '').replace(/==?$/, '');
    return digits.length % 4 === 1 || /[^\w+/-]/.test(digits) ? undefined : Buffer.from(digits, 'base64');
}
