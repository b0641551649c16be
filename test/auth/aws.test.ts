import { sentWith } from './support';

// The keys, times and signatures are those that AWS publishes for testing Signature Version 4.
const SUITE = {
    type: 'HttpAwsAuthenticator',
    accessKeyId: 'AKIDEXAMPLE',
    secretAccessKey: 'wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY',
    sessionToken: '$(env:AWS_SESSION_TOKEN:-)',
    region: 'us-east-1',
    service: 'service',
};
const Host = 'example.amazonaws.com';
const at = (time: string) => jest.spyOn(Date, 'now').mockReturnValue(Date.parse(time));

beforeEach(() => at('2015-08-30T12:36:00Z'));
afterEach(() => jest.restoreAllMocks());

test.each([
    ['Get', '/', '5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31'],
    ['Get', '/?Param2=value2&Param1=value1', 'b97d918cfa904a5beff61c982a1b6f458b799221646efd99d3219ec94cdf2500'],
    [
        'Get',
        '/?Param-3=Value3&Param=Value2&%E1%88%B4=Value1',
        '371d3713e185cc334048618a97f809c9ffe339c62934c032af5a0e595648fcac',
    ],
    ['Get', '/?ሴ=bar', '2cdec8eed098649ff3a119c94853b13c643bcf08f8b0a1d91e12c9027818dd04'],
    ['Get', '//example//', '9a624bd73a37c9a373b5312afbebe7a714a789de108f0bdfe846570885f57e84'],
    ['Post', '/?Param1=value1', '28038455d6de14eafc1f9222cf5aa6f1a96197d7deb8263271d420d138af7f11'],
])('%s %s has the published signature', async (method, path, signature) => {
    const { headers } = await sentWith(SUITE, { path, id: `Http.${method}`, args: { headers: { Host } } });
    expect(headers).toMatchObject({
        host: Host,
        'x-amz-date': '20150830T123600Z',
        authorization: `AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, SignedHeaders=host;x-amz-date, Signature=${signature}`,
    });
});

test("the effect's headers are signed without their spare spaces", async () => {
    const args = { headers: { Host, 'My-Header1': ' value1', 'My-Header2': '"a   b   c"' } };
    const { headers } = await sentWith(SUITE, { path: '/', args });
    expect(headers.authorization).toContain('acc3ed3afb60bb290fc8d2dd0098b9911fcaa05412b367055dee359757a9c736');
});

test('a session token is sent and signed', async () => {
    const env = { AWS_SESSION_TOKEN: '6e86291e8372ff2a2260956d9b8aae1d763fbf315fa00fa31553b73ebf194267' };
    const { headers } = await sentWith(SUITE, { path: '/', args: { headers: { Host } }, env });
    expect(headers['x-amz-security-token']).toBe(env.AWS_SESSION_TOKEN);
    expect(headers.authorization).toContain('07ec1639c89043aa0e3e2de82b96708f198cceab042d4a97044c66dd9f74e7f8');
});

test('S3 gets the hash of the body as a signed header', async () => {
    at('2013-05-24T00:00:00Z');
    const { headers } = await sentWith(
        { ...SUITE, secretAccessKey: 'wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY', service: 's3' },
        { path: '/test.txt', args: { headers: { Host: 'examplebucket.s3.amazonaws.com', Range: 'bytes=0-9' } } },
    );
    expect(headers.authorization).toContain('f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41');
});
