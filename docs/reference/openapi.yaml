openapi: 3.1.0
info:
  title: Countersign
  version: "1"
  description: A program asks for approval of an action, waits, starts it, does it, and reports how it ended.
servers:
  - url: http://127.0.0.1:8080
    description: The bot's BOT_LISTEN.
security:
  - key: []

paths:
  /v1/requests:
    post:
      operationId: ask
      summary: Ask for approval of an action
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewRequest" }
      responses:
        "201": { $ref: "#/components/responses/Request" }
        "400": { $ref: "#/components/responses/Error", description: The body is not JSON or is nested too deeply. }
        "401": { $ref: "#/components/responses/Error", description: The key is missing or unknown. }
        "408": { $ref: "#/components/responses/Error", description: The body came too slowly. }
        "413": { $ref: "#/components/responses/Error", description: The body is too large. }
        "422": { $ref: "#/components/responses/Error", description: A field is wrong or the Idempotency-Key was used for another body. }
        "429": { $ref: "#/components/responses/Error", description: The key has too many open requests or connections. }
        "503": { $ref: "#/components/responses/Error", description: The store does not answer. }

  /v1/requests/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: read
      summary: Read a request, or wait until it is decided
      parameters:
        - name: wait
          in: query
          description: For how many seconds to hold the answer back while the state is `waiting`.
          schema: { type: number, minimum: 0, maximum: 3600, default: 0 }
      responses:
        "200": { $ref: "#/components/responses/Request" }
        "401": { $ref: "#/components/responses/Error", description: The key is missing or unknown. }
        "404": { $ref: "#/components/responses/Error", description: This key has no such request. }
        "422": { $ref: "#/components/responses/Error", description: The wait is out of range. }
        "429": { $ref: "#/components/responses/Error", description: The key has too many connections. }
        "503": { $ref: "#/components/responses/Error", description: The store does not answer. }
    delete:
      operationId: withdraw
      summary: Withdraw a request that has not started
      description: It can still be read, with the state `withdrawn`.
      responses:
        "200": { $ref: "#/components/responses/Request" }
        "401": { $ref: "#/components/responses/Error", description: The key is missing or unknown. }
        "404": { $ref: "#/components/responses/Error", description: This key has no such request. }
        "409": { $ref: "#/components/responses/Error", description: It has started or has ended in another way. }
        "429": { $ref: "#/components/responses/Error", description: The key has too many connections. }
        "503": { $ref: "#/components/responses/Error", description: The store does not answer. }

  /v1/requests/{id}/start:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: start
      summary: Take the permission to act
      description: Only a 200 permits the action. It is given once, and again for the same Idempotency-Key while the request is running. With `reports` false, the state `done` permits it.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200": { $ref: "#/components/responses/Request" }
        "401": { $ref: "#/components/responses/Error", description: The key is missing or unknown. }
        "404": { $ref: "#/components/responses/Error", description: This key has no such request. }
        "409": { $ref: "#/components/responses/Error", description: The request is not ready. }
        "429": { $ref: "#/components/responses/Error", description: The key has too many connections. }
        "503": { $ref: "#/components/responses/Error", description: The store does not answer. }

  /v1/requests/{id}/finish:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: finish
      summary: Report how the action ended
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Outcome" }
      responses:
        "200": { $ref: "#/components/responses/Request" }
        "400": { $ref: "#/components/responses/Error", description: The body is not JSON or is nested too deeply. }
        "401": { $ref: "#/components/responses/Error", description: The key is missing or unknown. }
        "404": { $ref: "#/components/responses/Error", description: This key has no such request. }
        "408": { $ref: "#/components/responses/Error", description: The body came too slowly. }
        "409": { $ref: "#/components/responses/Error", description: It is not running and did not end with this same report. }
        "413": { $ref: "#/components/responses/Error", description: The body is too large. }
        "422": { $ref: "#/components/responses/Error", description: A field is wrong. }
        "429": { $ref: "#/components/responses/Error", description: The key has too many connections. }
        "503": { $ref: "#/components/responses/Error", description: The store does not answer. }

components:
  securitySchemes:
    key: { type: http, scheme: bearer, description: A secret from BOT_API_KEYS. }

  parameters:
    Id:
      name: id
      in: path
      required: true
      schema: { type: string }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: Any text that is the same for each retry, and for nothing else.
      schema: { type: string }

  responses:
    Request:
      description: The request as it stands.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Request" }
    Error:
      description: A refusal.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            additionalProperties: false
            properties:
              error: { type: string }

  schemas:
    NewRequest:
      type: object
      required: [action]
      additionalProperties: false
      properties:
        action: { type: string, pattern: "^[A-Za-z0-9_-]{1,64}$" }
        arguments: { type: object, additionalProperties: true, default: {} }
        reason: { type: string, maxLength: 4000, default: "" }
        on_behalf_of:
          description: The account of the person behind the request, such as `login:pat` or `telegram:1`. They cannot approve it. Any other text gets 422.
          anyOf: [{ type: string, maxLength: 200 }, { type: "null" }]
          default: null
        expires_in:
          description: Seconds to wait for approval, and then for the start. It can only shorten the bot's own time.
          anyOf: [{ type: number, exclusiveMinimum: 0 }, { type: "null" }]
          default: null
        reports:
          description: With false, no finish follows. The start ends the request as `done`, at once if it needs no card.
          type: boolean
          default: true
    Outcome:
      type: object
      required: [state]
      additionalProperties: false
      properties:
        state: { type: string, enum: [done, failed, unknown] }
        result: { type: string, maxLength: 16000, default: "" }
    Request:
      type: object
      required: [id, state, result, action, arguments, reason, on_behalf_of, decided_by, resolved_by, expires_at]
      additionalProperties: false
      properties:
        id: { type: string }
        state:
          type: string
          enum: [waiting, ready, running, done, failed, denied, expired, withdrawn, unknown]
          description: "`ready` means approved."
        result: { type: string, description: "What the program reported, or why the request was refused or ended." }
        action: { type: string }
        arguments: { type: object }
        reason: { type: string }
        on_behalf_of: { type: [string, "null"] }
        decided_by: { type: string, description: "Who approved, denied or withdrew it. Empty if the policy decided." }
        resolved_by: { type: string, description: "Who said whether it took effect, after it was `unknown`." }
        expires_at:
          type: [string, "null"]
          format: date-time
          description: When the time to approve, to start or to finish it is up.
