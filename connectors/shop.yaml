# yaml-language-server: $schema=../schema.json
# Each user installs this application in the admin, and authorises it with OAuth2.
applications:
  shop:
    name: Web shop
    description: Orders, invoices and shipping
    settings:
      store: { label: Store, description: The store's short name }
    oauth2:
      authorizeUrl: $(env:DEMO_URL:-http://127.0.0.1:4010)/oauth/authorize
      tokenUrl: $(env:DEMO_URL:-http://127.0.0.1:4010)/oauth/token
      clientId: $(env:SHOP_CLIENT_ID:-demo-client)
      clientSecret: $(env:SHOP_CLIENT_SECRET:-demo-client-secret)
      scopes: [orders, invoices]

apis:
  shop:
    application: shop
    baseUrl: $(env:DEMO_URL:-http://127.0.0.1:4010)/stores/$(settings.store)

effects:
  shop.orders:
    description: One message for each order that changed since the last complete run
    api: shop
    implementation:
      id: Http.Get
      arguments: { url: /orders, query: { page: $(page), size: $(size), since: $(watermark) } }
    split: orders
    paging: { type: page, size: 2 }
    watermark: { field: changed }

  shop.upload-invoice:
    description: Attaches a file to an order
    api: shop
    implementation:
      id: Http.Post
      arguments: { url: /orders/$(order)/invoices, multipart: { invoice: $(file), note: $(note) } }
    parameters: [order, { name: file, type: object, description: "{filename, contentType, base64}" }, note?]
    idempotencyHeader: Idempotency-Key

  shop.shipping-price:
    description: The price of a parcel, from a SOAP service
    api: shop
    phase: before
    implementation:
      id: Http.Post
      arguments:
        url: /shipping
        soap:
          action: urn:shipping/Quote
          namespaces: { s: "urn:shipping" }
          body: { s:Quote: { s:Postcode: $(postcode), s:Grams: $(grams) } }
    parameters: [postcode, { name: grams, type: integer, minimum: 1 }]
    outputs:
      - { status: [200], transformer: xml, expression: Envelope.Body.QuoteResponse.Price }
