/**
 * - `used`: it shapes the request.
 * - `quiet`: it concerns curl's own output, or asks for what effects always do.
 * - `listed`: the request is the same without it, and the user is told.
 * - `refused`: without it the request would be another one.
 */
export type Treatment = 'used' | 'quiet' | 'listed' | 'refused';

export interface CurlOption {
    readonly name: string;
    readonly takesValue: boolean;
    readonly treatment: Treatment;
}

// Each is "name" or "name/letter", with "=" after it when it takes a value.
const TABLE: Readonly<Record<Treatment, string>> = {
    used: `aws-sigv4= basic cacert= cert/E= cookie/b= data/d= data-ascii= data-binary= data-raw= data-urlencode= digest
        form/F= form-string= get/G head/I header/H= insecure/k json= key= max-time/m= next/: oauth2-bearer= pass= range/r=
        referer/e= request/X= retry= retry-delay= upload-file/T= url= url-query= user/u= user-agent/A=`,
    quiet: `buffer clobber compressed create-dirs disable/q dump-header/D= fail/f fail-early fail-with-body follow globoff/g
        http1.1 include/i keepalive location/L no-buffer/N out-null progress-bar/# progress-meter remove-on-error
        show-error/S show-headers silent/s stderr= styled-output tcp-nodelay trace= trace-ascii= trace-time verbose/v
        write-out/w=`,
    listed: `alpn alt-svc= anyauth ca-native capath= cert-status cert-type= ciphers= connect-timeout= continue-at/C=
        cookie-jar/c= crlfile= curves= dns-servers= doh-url= etag-compare= etag-save= expect100-timeout= hsts= http0.9
        http1.0/0 http2 http2-prior-knowledge http3 http3-only ignore-content-length interface= ipv4/4 ipv6/6
        junk-session-cookies/j keepalive-time= key-type= limit-rate= local-port= location-trusted max-filesize= max-redirs=
        netrc/n netrc-file= netrc-optional noproxy= output/o= output-dir= parallel/Z parallel-max= path-as-is pinnedpubkey=
        post301 post302 post303 preproxy= proto= proto-redir= proxy/x= proxy-anyauth proxy-basic proxy-cacert= proxy-digest
        proxy-header= proxy-insecure proxy-ntlm proxy-user/U= proxytunnel/p rate= raw remote-header-name/J remote-name/O
        remote-name-all remote-time/R retry-all-errors retry-connrefused retry-max-time= sessionid socks4= socks4a= socks5=
        socks5-hostname= speed-limit/Y= speed-time/y= ssl ssl-no-revoke ssl-reqd ssl-revoke-best-effort sslv2/2 sslv3/3
        tcp-fastopen time-cond/z= tls-max= tls13-ciphers= tlsv1/1 tlsv1.0 tlsv1.1 tlsv1.2 tlsv1.3 tr-encoding`,
    refused: `abstract-unix-socket= config/K= connect-to= crlf mail-from= mail-rcpt= negotiate ntlm ntlm-wb proto-default=
        quote/Q= request-target= resolve= unix-socket= variable=`,
};

export const LONG_OPTIONS = new Map<string, CurlOption>();
export const SHORT_OPTIONS = new Map<string, CurlOption>();

for (const [treatment, list] of Object.entries(TABLE) as [Treatment, string][]) {
    for (const entry of list.split(/\s+/)) {
        const [name = '', letter] = entry.replace('=', '').split('/');
        const option = { name, takesValue: entry.endsWith('='), treatment };
        LONG_OPTIONS.set(name, option);
        if (letter !== undefined) SHORT_OPTIONS.set(letter, option);
    }
}
