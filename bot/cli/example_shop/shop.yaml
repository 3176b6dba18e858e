openapi: 3.1.0
info:
  title: Example shop
  description: A made-up shop, which `countersign example-shop` serves. No money moves.
  version: "1"
security:
  - token: []
paths:
  /orders/{order}:
    get:
      operationId: getOrder
      summary: Show an order, with its total and what was refunded, in cents.
      parameters:
        - $ref: "#/components/parameters/order"
      responses:
        "200": { description: The order. }
        "404": { description: There is no such order. }
  /orders/{order}/refunds:
    post:
      operationId: createRefund
      summary: Refund part or all of an order.
      parameters:
        - $ref: "#/components/parameters/order"
        - name: Idempotency-Key
          in: header
          description: A request that repeats a refund's key gets that refund's answer, and refunds nothing more.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cents]
              properties:
                cents: { type: integer, minimum: 1, description: The amount in US cents. }
      responses:
        "201": { description: The refund was made. }
        "404": { description: There is no such order. }
        "422": { description: That much cannot be refunded. }
components:
  parameters:
    order:
      name: order
      in: path
      required: true
      description: The order's number, such as A-1001.
      schema: { type: string }
  securitySchemes:
    token: { type: http, scheme: bearer }
