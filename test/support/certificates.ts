import { generateKeyPairSync, randomBytes, X509Certificate } from 'node:crypto';
import { createServer, type ServerOptions } from 'node:https';
import { isIP } from 'node:net';
import type { TLSSocket } from 'node:tls';
import forge from 'node-forge';
import { listenOn } from '../../src/http/inbound';
import { afterTest } from './cleanup';

export interface Identity {
    cert: string;
    key: string;
    /** Thumbprints in lower-case hex. */
    sha1: string;
    sha256: string;
}

/** A certificate for `names` (the first is its common name). With no issuer it is an authority that signs itself. */
export function issueCertificate(names: string[], issuer?: Identity): Identity {
    const { publicKey, privateKey: key } = generateKeyPairSync('rsa', {
        modulusLength: 2048,
        publicKeyEncoding: { type: 'spki', format: 'pem' },
        privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    });
    const certificate = forge.pki.createCertificate();
    const subject = [{ name: 'commonName', value: names[0] }];
    certificate.publicKey = forge.pki.publicKeyFromPem(publicKey);
    certificate.serialNumber = `01${randomBytes(8).toString('hex')}`;
    certificate.validity.notBefore = new Date(Date.now() - 86_400_000);
    certificate.validity.notAfter = new Date(Date.now() + 86_400_000);
    certificate.setSubject(subject);
    certificate.setIssuer(issuer ? forge.pki.certificateFromPem(issuer.cert).subject.attributes : subject);
    certificate.setExtensions([
        { name: 'basicConstraints', cA: !issuer },
        {
            name: 'subjectAltName',
            altNames: names.map((value) => (isIP(value) ? { type: 7, ip: value } : { type: 2, value })),
        },
    ]);
    certificate.sign(forge.pki.privateKeyFromPem(issuer?.key ?? key), forge.md.sha256.create());
    const cert = forge.pki.certificateToPem(certificate);
    const { fingerprint, fingerprint256 } = new X509Certificate(cert);
    const hex = (text: string) => text.replaceAll(':', '').toLowerCase();
    return { cert, key, sha1: hex(fingerprint), sha256: hex(fingerprint256) };
}

export function toPkcs12({ cert, key }: Identity, passphrase: string) {
    const [privateKey, certificate] = [forge.pki.privateKeyFromPem(key), forge.pki.certificateFromPem(cert)];
    const bundle = forge.pkcs12.toPkcs12Asn1(privateKey, certificate, passphrase, { algorithm: '3des' });
    return Buffer.from(forge.asn1.toDer(bundle).getBytes(), 'binary');
}

function makeCertificates() {
    const ca = issueCertificate(['test-authority']);
    const server = issueCertificate(['localhost', '127.0.0.1'], ca);
    const client = issueCertificate(['test-client'], ca);
    const passphrase = 'pfx-passphrase';
    return { ca, server, client: { ...client, passphrase, pfx: toPkcs12(client, passphrase) } };
}

let made: ReturnType<typeof makeCertificates> | undefined;

/** An authority, a server (localhost, 127.0.0.1) and a client (`test-client`), made once for each test file. */
export function certificates() {
    return (made ??= makeCertificates());
}

/**
 * An HTTPS server on loopback that asks for a client certificate and answers `{ client: its name or null }`.
 * `/redirect?to=URL` answers 302. `bytes()` counts what came after the handshakes.
 */
export async function startTlsApi(options: ServerOptions = {}) {
    const { ca, server: identity } = certificates();
    const requests: { url?: string; headers: object; client: string | null; resumed: boolean }[] = [];
    const sockets: TLSSocket[] = [];
    const settings = { ...identity, ca: ca.cert, requestCert: true, rejectUnauthorized: false, ...options };
    const server = createServer(settings, ({ url, headers, socket }, response) => {
        const secure = socket as TLSSocket;
        const client = secure.authorized ? String(secure.getPeerCertificate().subject?.CN) : null;
        requests.push({ url, headers, client, resumed: secure.isSessionReused() });
        const location = new URL(url!, 'https://api').searchParams.get('to');
        response.writeHead(location ? 302 : 200, location ? { location } : { 'content-type': 'application/json' });
        response.end(JSON.stringify({ client }));
    }).on('secureConnection', (socket) => sockets.push(socket));
    const { port, close } = await listenOn(server, 0, '127.0.0.1');
    afterTest(() => (server.closeAllConnections(), close()));
    const bytes = () => sockets.reduce((sum, socket) => sum + socket.bytesRead, 0);
    return { url: `https://127.0.0.1:${port}`, port, requests, bytes, close };
}
