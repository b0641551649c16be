apis:
  api: { baseUrl: $(env:API_URL) }

mcp: { tools: ["*"] }

effects:
  pass: { implementation: { id: Const, arguments: { message: done } }, into: null }

  map: { map: "{cvr: this.cvr, lines: count(this.lines), ids: sum(this.lines, l => l.id)}" }

  switch:
    switch:
      - { when: this.cvr = '', to: other }
      - { to: next }

  order: &order
    api: api
    parameters: [cvr, lines]
    implementation: { id: Http.Post, arguments: { url: /orders, json: { cvr: $(cvr), lines: $(lines) } } }
    outputs: [{ status: [201], transformer: json, expression: order }]

  once: { <<: *order, once: { key: $(cvr) } }

  cached: { <<: *order, cache: { key: $(cvr), ttl: PT1H } }

  reconciled: { <<: *order, reconcile: { effect: pass, found: "false" } }

  steps:
    parameters: [cvr, lines]
    steps:
      - { id: first, effect: order, undo: { effect: pass } }
      - { id: second, when: first != null, effect: order }

  loop:
    steps:
      - { id: named, forEach: this.lines, when: item.id >= 0, value: item.name }
    value: count(named)

  set:
    parameters: [cvr]
    implementation: { id: Store.Set, arguments: { name: orders, key: $(cvr), value: $(this) } }
    into: null

  dedupe: { implementation: { id: Dedupe, arguments: { key: $(this.cvr) } } }

  collect: { implementation: { id: Collect, arguments: { size: 20, maxWait: PT1H } } }

  changed:
    map: this.lines
    split: ""
    changedOnly: { key: item.id, stream: lines }

  put:
    parameters: [cvr, lines]
    implementation: { id: File.Put, arguments: { url: "file:out/$(cvr).csv", rows: $(lines) } }
    outputs: [{ status: [200, 201], transformer: json, expression: name }]

  read:
    implementation: { id: File.Read, arguments: { url: "file:in/$(=count(this.lines)).csv" } }
