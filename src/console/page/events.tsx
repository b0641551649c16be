import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { EventRow, Page, TriggerRow } from '../stored-views';
import type { DevView } from '../views';
import { amend, linkTo, linkWith, type Query } from './address';
import { useView } from './data';
import { sequelOf, StoredEvent } from './event';
import { type Item, Search, Split, Tabs } from './lists';
import { Badge, Empty, Time } from './parts';
import { Sample } from './sample';
import { listPath, StoredList } from './stored-list';

const STATES = {
    '': 'A trigger stores each event before it answers. Choose one to see what it held and what it started.',
    pending: 'A pending event is posted to Orchesty until a run brings it.',
    kept: 'A kept event came before its wait, and ends that once it opens.',
    failed: 'The route of a failed event could not be applied. Mend the route, and send the event again.',
    expired: 'An expired event was kept for a wait that never opened.',
    started: 'A started event has begun a run.',
    delivered: 'A delivered event has ended a wait.',
    ignored: 'No route took an ignored event.',
    dismissed: 'An operator has given a dismissed event up.',
};
/** The `id` in the address of the form for a sample. */
export const SAMPLE = 'sample';

function TriggerChoice({ triggers, chosen = '' }: { triggers: readonly TriggerRow[]; chosen?: string }): JSX.Element {
    const names = new Set([...triggers.map(({ id }) => id), chosen].filter(Boolean));
    return (
        <select
            class="small"
            aria-label="Trigger"
            value={chosen}
            onChange={(event) => amend({ trigger: event.currentTarget.value, after: undefined })}
        >
            <option value="">All triggers</option>
            {[...names].map((name) => (
                <option>{name}</option>
            ))}
        </select>
    );
}

export function Events({ query, dev }: { query: Query; dev: DevView | undefined }): JSX.Element {
    const { id, trigger, search, state = '' } = query;
    const [changes, setChanges] = useState(0);
    const changed = (): void => setChanges((earlier) => earlier + 1);
    const path = listPath('events', query, 'state', 'trigger');
    const found = useView<Page<EventRow>>(path, { key: changes, every: () => (dev ? 1000 : 5000) });
    const triggers = useView<TriggerRow[]>('triggers').view ?? [];
    const tabs = Object.keys(STATES).map((name) => ({
        name: name === '' ? 'All' : name.charAt(0).toUpperCase() + name.slice(1),
        href: linkTo('events', { state: name, trigger, search }),
        current: name === state,
    }));
    const itemOf = (event: EventRow): Item => ({
        href: linkWith({ id: event.id }),
        current: event.id === id,
        title: event.eventId,
        aside: <Badge word={event.state} />,
        line: (
            <>
                {event.node} · <Time at={event.at} /> · {sequelOf(event)}
            </>
        ),
    });
    const none = search ? `None of these has the id “${search}”. Give the whole id.` : 'There are none.';
    const list = (
        <>
            <Search label="The sender's id of an event" value={search} />
            <div class="row filters">
                <TriggerChoice triggers={triggers} chosen={trigger} />
                {dev && triggers.length > 0 && (
                    <a class="apart" href={linkWith({ id: SAMPLE })}>
                        Send a sample
                    </a>
                )}
            </div>
            <StoredList loaded={found} query={query} itemOf={itemOf} none={none} />
        </>
    );
    return (
        <>
            <div class="bar">
                <Tabs label="States" tabs={tabs} />
            </div>
            <Split label="Events" chosen={id} list={list}>
                {id === undefined ? (
                    <Empty>{STATES[state as keyof typeof STATES]}</Empty>
                ) : id === SAMPLE && dev ? (
                    triggers.length > 0 && (
                        <Sample key={trigger} triggers={triggers} chosen={trigger} onSent={changed} />
                    )
                ) : (
                    <StoredEvent key={id} id={id} isDev={dev !== undefined} changes={changes} onChange={changed} />
                )}
            </Split>
        </>
    );
}
