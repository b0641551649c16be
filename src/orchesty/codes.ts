/** The values of the `result-code` header. */
export const CODE = {
    success: '0',
    repeat: '1001',
    forward: '1002',
    stop: '1003',
    limit: '1004',
    trash: '1006',
    page: '1010',
    emptyPage: '1011',
} as const;

export function isPageCode(code: unknown): boolean {
    return code === CODE.page || code === CODE.emptyPage;
}

/** What the SDK says of every success. */
export const SUCCESS_MESSAGE = 'Processed successfully.';
