import type { HttpRequest, HttpResponse } from '../http/types';
import type { AProcessDto } from './sdk';
import { EffectsSender, type SenderServices } from './sender';

/** Answers a node's request in place of the network. */
export type StandInSend = (request: HttpRequest, nodeId: string) => Promise<HttpResponse>;

export class StandInSender extends EffectsSender {
    public constructor(
        services: SenderServices,
        private readonly standIn: StandInSend,
    ) {
        super(services);
    }

    public override exchange(request: HttpRequest, dto: AProcessDto | undefined): Promise<HttpResponse> {
        return this.standIn(request, dto?.getHeader('node-id') ?? '');
    }
}
