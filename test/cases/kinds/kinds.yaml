applications:
  crm:
    settings: { key: password, team: text }
    authentication: { type: HttpTokenAuthenticator, header: x-key, token: $(settings.key) }
effects:
  get:
    implementation: { id: Http.Get, arguments: { url: $(env:API_URL)/a } }
    retry: { attempts: 2 }
  form:
    implementation: { id: Http.Post, arguments: { url: $(env:API_URL)/a, form: { n: $(this.n) } } }
  mail:
    implementation: { id: Mail, arguments: { to: $(this.to), subject: Hi, body: There } }
  sql:
    implementation: { id: Sql.Query, arguments: { connection: $(env:DATABASE_URL), query: SELECT $(this.n) AS n } }
  csv:
    implementation: { id: Csv.Lookup, arguments: { file: towns.csv, where: { zip: $(this.zip) } } }
  dice:
    implementation: { id: Dice, arguments: { sides: 6 } }
  list:
    implementation: { id: Http.Get, arguments: { url: "$(env:API_URL)/a?page=$(page)&since=$(watermark)" } }
    split: ""
    paging: { type: page, size: 2 }
    watermark: { field: n, initial: 0 }
  team:
    application: crm
    implementation: { id: Http.Get, arguments: { url: $(env:API_URL)/$(settings.team) } }
  approve:
    implementation:
      id: Receive.Http
      arguments: { caseId: $(this.no), fields: { note: string }, resume: { topology: t, node: n } }
  paid:
    implementation: { id: Receive.Webhook, arguments: { field: payment, parse: true } }
  pay:
    await: paid
    implementation: { id: Http.Post, arguments: { url: $(env:API_URL)/pay, json: { notify: $(callbackUrl) } } }
  task:
    implementation: { id: WebApi, arguments: { url: $(env:API_URL)/task } }
  longTask:
    implementation: { id: WebApi, arguments: { url: $(env:API_URL)/task, isAsync: true } }
  counted:
    implementation: { id: Const, arguments: { message: x } }
    into: null
processes:
  count: { on: [Ended], scope: shared, state: { n: if state.n = null then 1 else state.n + 1 }, set: { n: state.n } }
  strip: { on: [EventReceived], remove: [cpr] }
pipelines:
  counting: { processes: [count], operations: [counted] }
  privacy: { processes: [strip], operations: [approve] }
