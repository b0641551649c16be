import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterTest } from '../support/cleanup';

const QUIET = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
];

const faults: string[] = [];
afterEach(() => expect(faults.splice(0)).toEqual([]));

function findChromium() {
    const folders = (process.env.PATH ?? '').split(delimiter);
    const found = ['chromium', 'chromium-browser', 'google-chrome']
        .flatMap((name) => folders.map((folder) => join(folder, name)))
        .find(existsSync);
    if (found === undefined) throw new Error('This test needs chromium on PATH.');
    return found;
}

/** A real browser at `url`. The test fails on a script error, a breach of the policy, or a request to another origin. */
export async function openPage(url: string) {
    const browser = await chromium.launch({ executablePath: findChromium(), args: QUIET });
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(30_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security|Trusted/i.test(message.text()) && faults.push(message.text()));
    page.on(
        'request',
        (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()),
    );
    afterTest(() => browser.close());
    await page.goto(url);
    const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
    const follow = (name: string | RegExp) => page.getByRole('link', { name }).first().click();
    const sees = (text: string | RegExp, within = 'body') => page.locator(within).getByText(text).first().waitFor();
    return { page, press, follow, sees };
}
