cases:
  - name: gives every order of every page
    node: shop.orders
    settings: &north { store: north, accessToken: users-own-token }
    replies:
      - body: { orders: [{ id: 1, changed: "2026-03-02T09:00:00Z" }, { id: 2, changed: "2026-03-03T09:00:00Z" }] }
      - body: { orders: [{ id: 3, changed: "2026-03-01T09:00:00Z" }] }
    expect:
      requests:
        - { url: $(env:DEMO_URL)/stores/north/orders, query: { page: 1, size: 2 }, headers: { authorization: Bearer users-own-token } }
        - { query: { page: 2, size: 2 } }
      items: [{ id: 1, changed: "***" }, { id: 2, changed: "***" }, { id: 3, changed: "***" }]

  - name: then asks only for what changed since
    node: shop.orders
    continues: true
    settings: *north
    replies: [{ body: { orders: [] } }]
    expect:
      requests: [{ query: { page: 1, size: 2, since: "2026-03-03T09:00:00Z" } }]
      items: []

  - name: uploads the file, and may resend it since it has an idempotency key
    node: shop.upload-invoice
    settings: *north
    input: { order: 3, file: &invoice { filename: invoice.pdf, contentType: application/pdf, base64: JVBERi0xLjcK } }
    replies: [{ error: reset }, { status: 201, body: { stored: true } }]
    expect:
      requests:
        - {}
        - url: $(env:DEMO_URL)/stores/north/orders/3/invoices
          headers: { authorization: Bearer users-own-token, idempotency-key: "***" }
          body: { invoice: *invoice }

  - name: reads the price from the SOAP reply
    node: shop.shipping-price
    settings: *north
    input: { postcode: "0800", grams: 250 }
    replies:
      - headers: { content-type: text/xml }
        body: <e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body><QuoteResponse><Price>41.50</Price></QuoteResponse></e:Body></e:Envelope>
    expect:
      requests: [{ body: "***<s:Quote><s:Postcode>0800</s:Postcode><s:Grams>250</s:Grams></s:Quote>***" }]
      body: "41.50"
