apis:
  shop: { baseUrl: $(env:API_URL) }

authentication:
  Key: { type: HttpTokenAuthenticator, bearer: true, token: key-of-the-list }
  Rotating:
    type: HttpOAuth2Authenticator
    tokenUrl: $(env:API_URL)/token
    clientId: shop-client
    clientSecret: secret-of-the-client
    refreshToken: configured-refresh-token

effects:
  stock: { api: shop, into: null, implementation: { id: Http.Get, arguments: { url: /stock } } }
  account: { api: shop, implementation: { id: Http.Get, arguments: { url: /account }, authentication: Rotating } }

  order: &order
    api: shop
    into: reply
    retry: { attempts: 3 }
    implementation: { id: Http.Post, arguments: { url: /orders, json: { id: $(this.id) } } }
  order.paced: { <<: *order, rateLimit: { amount: 100, seconds: 1 } }
  order.keyed: { <<: *order, idempotencyHeader: Idempotency-Key }
  order.shared:
    <<: *order
    parameters: [parts]
    outputs: [{ status: [200], transformer: dcr, expression: this.total / parts }]
  order.counted: *order
  order.audited: *order
  order.booked: *order
  order.notified: *order
  order.stamped: { <<: *order, implementation: { id: Http.Post, arguments: { url: /orders, json: $(this) } } }
  invoice:
    api: shop
    into: reply
    implementation: { id: Http.Post, arguments: { url: /invoices, json: { id: $(this.id), case: $(CaseId) } } }
  audit: { api: shop, implementation: { id: Http.Post, arguments: { url: /audit, json: $(this) } } }
  notice: { api: shop, implementation: { id: Http.Post, arguments: { url: /notices, json: { id: $(this.id) } } } }

  list: &list
    api: shop
    split: items
    paging: { type: cursor, next: next }
    implementation: { id: Http.Get, arguments: { url: /list, query: { at: $(cursor) } } }
  list.secret:
    <<: *list
    implementation: { id: Http.Get, arguments: { url: /list, query: { at: $(cursor) } }, authentication: Key }
  list.posted: { <<: *list, implementation: { id: Http.Post, arguments: { url: /list, query: { at: $(cursor) } } } }
  list.changed:
    <<: *list
    watermark: { field: id, initial: 0 }
    implementation: { id: Http.Get, arguments: { url: /list, query: { at: $(cursor), since: $(watermark) } } }
  list.piped:
    <<: *list
    implementation: { id: Http.Get, arguments: { url: /list, query: { at: $(cursor), ref: $(this.ref) } } }

  approval:
    implementation:
      id: Receive.Http
      arguments: &approval
        app: shop
        key: key-of-the-wait
        caseId: $(this.id)
        acceptEarly: P1D
        fields: { note: string, answer: string }
  approval.short: { implementation: { id: Receive.Http, arguments: { <<: *approval, deadline: $(env:DEADLINE) } } }
  approval.parked: &parked
    implementation: { id: Receive.Http, arguments: { <<: *approval, resume: { topology: orders, node: resume } } }
  approval.stamped: *parked
  payment: { implementation: { id: Receive.Webhook, arguments: { app: shop, field: payment, parse: true } } }
  charge: &charge
    api: shop
    await: payment
    implementation: { id: Http.Post, arguments: { url: /charges, json: { id: $(this.id), notify: $(callbackUrl) } } }
  charge.keyed: { <<: *charge, idempotencyHeader: Idempotency-Key }

processes:
  all: { on: [Started], scope: shared, state: { n: (state.n ?? 0) + 1 }, set: { all: state.n } }
  own: { on: [Started], state: { n: (state.n ?? 0) + 1 }, set: { own: state.n } }
  count:
    on: [Started, Ended]
    scope: shared
    state: { n: (state.n ?? 0) + 1 }
    set: { n: state.n }
    effect: audit
    parameters: { event: event, n: state.n }
  stamp: { on: [Started], set: { ref: uuid() }, effect: audit }
  log: { on: [Ended], effect: audit }
  notify: { on: [Ended], effect: notice }
  pages:
    on: [EventProcessed, Ended]
    state: { n: (state.n ?? 0) + 1 }
    effect: audit
    parameters: { event: event, n: state.n }
  mask: { on: [Ended], remove: [by] }

pipelines:
  counted: { processes: [all, own], operations: [order.counted] }
  audited: { processes: [count], operations: [order.audited] }
  booked: { processes: [book], operations: [order.booked] }
  stamped: { processes: [stamp], operations: [order.stamped, approval.stamped] }
  notified: { processes: [log, notify], operations: [order.notified, receipt] }
  paged: { processes: [stamp, pages, mask], operations: [list.piped] }
