import { Admission } from '../../src/orchesty/server/admission';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('large messages go in turn within the budget, small ones at once, and one that waits 5 s is sent back', () => {
    const admission = new Admission(1_000_000);
    const started: string[] = [];
    const releases: Record<string, (() => void) | undefined> = {};
    const ask = (name: string, bytes: number) =>
        admission.request(bytes, (release) => {
            releases[name] = release;
            started.push(release ? name : `${name} later`);
        });
    ask('huge', 5_000_000);
    for (const name of ['a', 'b', 'c']) ask(name, 500_000);
    ask('small', 1000);
    expect(started).toEqual(['huge', 'small']);
    releases.huge!();
    releases.huge!();
    jest.advanceTimersByTime(5000);
    expect(started).toEqual(['huge', 'small', 'a', 'b', 'c later']);
});
