cases:
  - name: a limit and a repeat are followed
    node: get
    replies: [{ status: 429 }, { error: reset }, { body: done }]
    expect: { body: done }
  - name: the last attempt is routed
    node: get
    followers: [next, on-timeout]
    replies: [{ error: timeout }, { error: timeout }]
    expect: { outcome: timeout, route: on-timeout }
  - name: a repeat is the result when no reply is left
    node: get
    replies: [{ status: 503, headers: { Retry-After: 7 } }]
    expect: { result: repeat, headers: { repeat-interval: 7, effect-uncertain: null } }
  - name: a form is compared by field
    node: form
    input: { n: 5 }
    replies: [{}]
    expect: { requests: [{ method: post, url: $(env:API_URL)/a, body: { n: 5 } }] }
  - name: mail
    node: mail
    input: { to: ada@example.test }
    replies: [{ status: 202 }]
    expect: { requests: [{ to: ada@example.test, subject: Hi, body: There }] }
  - name: SQL
    node: sql
    input: { n: 5 }
    replies: [{ body: [{ n: 5 }] }]
    expect: { requests: [{ query: SELECT *** AS n, values: [5] }], body: [{ n: 5 }] }
  - name: CSV reads its file
    node: csv
    input: { zip: 8000 }
    expect: { body: [{ zip: "8000", town: Aarhus }] }
  - name: a custom effect
    node: dice
    replies: [{ body: 4 }]
    expect: { requests: [{ sides: 6 }], body: 4 }
  - name: all pages
    node: list
    replies: [{ body: [{ n: 1 }, { n: 2 }] }, { body: [{ n: 3 }] }]
    expect: { items: [{ n: 1 }, { n: 2 }, { n: 3 }] }
  - name: the watermark of the case before
    node: list
    continues: true
    replies: [{ body: [] }]
    expect: { requests: [{ query: { page: 1, since: 3 } }], items: [] }
  - name: a short page with no reply after it is the last
    node: list
    replies: [{ body: [{ n: 5 }] }]
    expect: { result: continue, requests: [{ query: { page: 1, since: 0 } }], items: [{ n: 5 }] }
  - name: and has moved the watermark
    node: list
    continues: true
    replies: [{ body: [] }]
    expect: { requests: [{ query: { page: 1, since: 5 } }] }
  - name: one page, from an empty store
    node: list
    pages: 1
    replies: [{ body: [{ n: 1 }, { n: 2 }] }]
    expect: { requests: [{ query: { page: 1, since: 0 } }] }
  - name: an application
    node: team
    settings: { key: key-1234, team: red }
    replies: [{}]
    expect: { requests: [{ url: $(env:API_URL)/red, headers: { x-key: key-1234 } }] }
  - name: a wait that stays open
    node: approve
    input: { "no": 7 }
    expect: { result: waiting }
  - name: a callback, through its process
    node: approve
    input: { "no": 7 }
    callback: { note: fine, cpr: "0101" }
    expect: { body: { "no": 7, note: fine } }
  - name: a deadline
    node: approve
    input: { "no": 7 }
    deadline: true
    expect: { outcome: timeout, result: trash }
  - name: call and wait
    node: pay
    replies: [{ status: 201 }]
    callback: { ok: true }
    expect: { requests: [{ body: { notify: $(env:CALLBACK_URL)/webhook/*** } }], body: { payment: { ok: true } } }
  - name: WebApi
    node: task
    replies: [{ body: { Status: Completed, ExtendedInfo: { a: 1 } } }]
    expect: { body: { a: 1 } }
  - name: an async WebApi
    node: longTask
    replies: [{}]
    callback: { Status: In Error, Note: No stock }
    expect: { outcome: fail, headers: { effect-notes: "***No stock***" } }
  - name: a pipeline
    node: counted
    expect: { body: { n: 1 } }
  - name: its state
    node: counted
    continues: true
    expect: { body: { n: 2 } }
