asyncapi: 3.0.0
info:
  title: callbackd
  version: '1'
  description: Delivers Kafka records as HTTP callbacks, and retries until the receiver acknowledges.
  license:
    name: MIT
servers:
  kafka:
    host: localhost:9092
    protocol: kafka
channels:
  requested:
    address: '{prefix}.requested'
    description: Holds requests and commands from domain services
    parameters:
      prefix:
        default: callback
        description: CALLBACKD_TOPIC_PREFIX
    messages:
      request:
        contentType: application/json
        payload:
          schemaFormat: application/schema+json;version=draft-07
          schema:
            $schema: http://json-schema.org/draft-07/schema#
            title: CallbackRequest
            type: object
            properties:
              id:
                description: "Unique within the tenant, with no `~`: a repeat is not sent again. Left out, it comes from the record's header `id` or `ce_id`, else is derived from the record's place"
                anyOf:
                  - type: string
                    maxLength: 256
                  - type: number
              tenant:
                description: The merchant; `default` if left out
                anyOf:
                  - type: string
                    maxLength: 256
                  - type: number
              reference:
                description: The order number, for look-up
                anyOf:
                  - type: string
                    maxLength: 1024
                  - type: number
              type:
                description: The kind of event, for look-up and for subscriptions
                anyOf:
                  - type: string
                    maxLength: 1024
                  - type: number
              url:
                description: An http or https URL. Path and query go out as written
                type: string
              endpoint:
                description: A registered endpoint, in place of `url`; `*` for each one that subscribes to `type`
                anyOf:
                  - type: string
                    maxLength: 256
                  - type: number
              method:
                description: The policy's if left out, usually POST
                type: string
                enum:
                  - POST
                  - GET
                  - PUT
                  - PATCH
                  - DELETE
              headers:
                description: Sent with every attempt
                type: object
                additionalProperties:
                  type:
                    - string
                    - number
                    - boolean
                    - 'null'
              contentType:
                description: '`application/json` if left out, or the form type with `form`'
                anyOf:
                  - type: string
                    maxLength: 1024
                  - type: number
              body:
                description: A string goes out as its UTF-8 bytes; any other value as the text that was written
              bodyBase64:
                description: Raw bytes, in place of `body`
                type: string
                contentEncoding: base64
              form:
                description: Sent form-encoded in place of `body`, or in the query for GET
                type: object
                additionalProperties:
                  type:
                    - string
                    - number
                    - boolean
                    - 'null'
              policy:
                description: A policy's name; left out, the endpoint's, else the tenant's, else `default`
                anyOf:
                  - type: string
                    maxLength: 256
                  - type: number
              ladder:
                description: The waits between attempts, such as `5s`, in place of the policy's
                type: array
                items:
                  type: string
                  examples:
                    - 5s
                    - 1h30m
                    - PT5S
                maxItems: 99
              maxAttempts:
                description: Attempts in a round; with `ladder` alone, that ladder's length + 1
                type: integer
                minimum: 1
                maximum: 100
              ack:
                description: What counts as received, in place of the policy's rule
                type: object
                properties:
                  status:
                    description: The statuses that count; any 2xx if left out
                    type: array
                    items:
                      type: integer
                      minimum: 200
                      maximum: 599
                    maxItems: 400
                  equals:
                    description: The word that the body, or the value at `json` or `xml`, must be
                    type:
                      - string
                      - number
                      - boolean
                  json:
                    description: A JSON pointer into the reply, such as `/code`
                    anyOf:
                      - type: string
                        maxLength: 256
                      - type: number
                  xml:
                    description: The name of an XML element in the reply, such as `return_code`
                    anyOf:
                      - type: string
                        maxLength: 256
                      - type: number
                  ignoreCase:
                    description: Compare in any case
                    type: boolean
                additionalProperties: false
              timeout:
                description: A duration, for the whole of one exchange
                type: string
                examples:
                  - 5s
                  - 1h30m
                  - PT5S
              deliverAt:
                description: 'When it is first due: RFC 3339 with a zone, or epoch seconds or milliseconds'
                type:
                  - string
                  - number
              delay:
                description: A duration added to `deliverAt`, else to the record's timestamp. It may be negative
                type: string
                examples:
                  - 5s
                  - 1h30m
                  - PT5S
              expiresAt:
                description: No attempt starts after this time
                type:
                  - string
                  - number
              orderingKey:
                description: The tenant's callbacks with this key go one at a time, in their partition's order
                anyOf:
                  - type: string
                    maxLength: 1024
                  - type: number
              metadata:
                description: Returned in the outcome
                type: object
                additionalProperties:
                  type:
                    - string
                    - number
                    - boolean
                    - 'null'
            description: Asks for one HTTP callback
            oneOf:
              - required:
                  - url
              - required:
                  - endpoint
            not:
              anyOf:
                - required:
                    - action
                - required:
                    - body
                    - bodyBase64
                - required:
                    - body
                    - form
                - required:
                    - bodyBase64
                    - form
        headers:
          type: object
          properties:
            id:
              type: string
              description: The id of a request that has none in its value
            traceparent:
              type: string
              description: A W3C trace context, which the attempts and the outcome continue
        bindings:
          kafka:
            key:
              type: string
              description: Any, or none. A command needs that of its request, and a lane one for all its requests
      command:
        contentType: application/json
        payload:
          schemaFormat: application/schema+json;version=draft-07
          schema:
            $schema: http://json-schema.org/draft-07/schema#
            title: CallbackCommand
            type: object
            properties:
              action:
                description: What to do with the callback
                type: string
                enum:
                  - cancel
                  - reschedule
                  - retry
              id:
                description: The callback's id. A fan-out's id stands for each of its callbacks
                anyOf:
                  - type: string
                    maxLength: 513
                  - type: number
              tenant:
                description: '`default` if left out'
                anyOf:
                  - type: string
                    maxLength: 256
                  - type: number
              commandId:
                description: Makes a command that is produced twice take effect once
                anyOf:
                  - type: string
                    maxLength: 256
                  - type: number
              deliverAt:
                description: 'With `reschedule`: the time of the next attempt'
                type:
                  - string
                  - number
              delay:
                description: "With `reschedule`: a duration added to `deliverAt`, else to the record's timestamp"
                type: string
                examples:
                  - 5s
                  - 1h30m
                  - PT5S
            required:
              - action
              - id
            description: Changes a callback. It has the same Kafka key as its request
            if:
              properties:
                action:
                  const: reschedule
            then:
              anyOf:
                - required:
                    - deliverAt
                - required:
                    - delay
        headers:
          type: object
          properties:
            id:
              type: string
              description: The id of a request that has none in its value
            traceparent:
              type: string
              description: A W3C trace context, which the attempts and the outcome continue
        bindings:
          kafka:
            key:
              type: string
              description: Any, or none. A command needs that of its request, and a lane one for all its requests
      requestOrCommandInAvro:
        description: In the Confluent wire format. Needs a schema registry
        contentType: application/octet-stream
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema:
            type: record
            name: CallbackRequest
            namespace: callbackd
            doc: A request or, with `action`, a command. The fields mean what they do in request.schema.json and command.schema.json
            fields:
              - name: id
                type:
                  - 'null'
                  - string
                default: null
              - name: tenant
                type:
                  - 'null'
                  - string
                default: null
              - name: reference
                type:
                  - 'null'
                  - string
                default: null
              - name: type
                type:
                  - 'null'
                  - string
                default: null
              - name: url
                type:
                  - 'null'
                  - string
                default: null
              - name: endpoint
                type:
                  - 'null'
                  - string
                default: null
              - name: method
                type:
                  - 'null'
                  - string
                default: null
              - name: headers
                type:
                  - 'null'
                  - type: map
                    values: string
                default: null
              - name: contentType
                type:
                  - 'null'
                  - string
                default: null
              - name: body
                type:
                  - 'null'
                  - string
                default: null
              - name: bodyBase64
                type:
                  - 'null'
                  - string
                default: null
              - name: form
                type:
                  - 'null'
                  - type: map
                    values: string
                default: null
              - name: policy
                type:
                  - 'null'
                  - string
                default: null
              - name: ladder
                type:
                  - 'null'
                  - type: array
                    items: string
                default: null
              - name: maxAttempts
                type:
                  - 'null'
                  - int
                default: null
              - name: ack
                type:
                  - 'null'
                  - type: record
                    name: Ack
                    fields:
                      - name: status
                        type:
                          - 'null'
                          - type: array
                            items: int
                        default: null
                      - name: equals
                        type:
                          - 'null'
                          - string
                        default: null
                      - name: json
                        type:
                          - 'null'
                          - string
                        default: null
                      - name: xml
                        type:
                          - 'null'
                          - string
                        default: null
                      - name: ignoreCase
                        type:
                          - 'null'
                          - boolean
                        default: null
                default: null
              - name: timeout
                type:
                  - 'null'
                  - string
                default: null
              - name: deliverAt
                type:
                  - 'null'
                  - type: long
                    logicalType: timestamp-millis
                default: null
              - name: delay
                type:
                  - 'null'
                  - string
                default: null
              - name: expiresAt
                type:
                  - 'null'
                  - type: long
                    logicalType: timestamp-millis
                default: null
              - name: orderingKey
                type:
                  - 'null'
                  - string
                default: null
              - name: metadata
                type:
                  - 'null'
                  - type: map
                    values: string
                default: null
              - name: action
                type:
                  - 'null'
                  - string
                default: null
              - name: commandId
                type:
                  - 'null'
                  - string
                default: null
        headers:
          type: object
          properties:
            id:
              type: string
              description: The id of a request that has none in its value
            traceparent:
              type: string
              description: A W3C trace context, which the attempts and the outcome continue
        bindings:
          kafka:
            key:
              type: string
              description: Any, or none. A command needs that of its request, and a lane one for all its requests
      requestOrCommandInProtobuf:
        description: In the Confluent wire format. Needs a schema registry
        contentType: application/octet-stream
        payload:
          schemaFormat: application/vnd.google.protobuf;version=3
          schema: |
            // A request or, with `action`, a command. They share one message, because their topic has one subject in the schema
            // registry. The fields mean what they do in request.schema.json and command.schema.json. One that holds its type's
            // default is left out.
            syntax = "proto3";

            package callbackd;

            import "google/protobuf/timestamp.proto";

            option java_multiple_files = true;

            message CallbackRequest {
              string id = 1;
              string tenant = 2;
              string reference = 3;
              string type = 4;
              string url = 5;
              string endpoint = 6;
              string method = 7;
              map<string, string> headers = 8;
              string content_type = 9;
              string body = 10;
              // The bytes themselves, not their base64.
              bytes body_base64 = 11;
              map<string, string> form = 12;
              string policy = 13;
              repeated string ladder = 14;
              int32 max_attempts = 15;
              Ack ack = 16;
              string timeout = 17;
              google.protobuf.Timestamp deliver_at = 18;
              string delay = 19;
              google.protobuf.Timestamp expires_at = 20;
              string ordering_key = 21;
              map<string, string> metadata = 22;
              string action = 23;
              string command_id = 24;
            }

            message Ack {
              repeated int32 status = 1;
              string equals = 2;
              string json = 3;
              string xml = 4;
              bool ignore_case = 5;
            }
        headers:
          type: object
          properties:
            id:
              type: string
              description: The id of a request that has none in its value
            traceparent:
              type: string
              description: A W3C trace context, which the attempts and the outcome continue
        bindings:
          kafka:
            key:
              type: string
              description: Any, or none. A command needs that of its request, and a lane one for all its requests
  outcome:
    address: '{prefix}.outcome'
    description: Holds one event each time a round ends
    parameters:
      prefix:
        default: callback
        description: CALLBACKD_TOPIC_PREFIX
    messages:
      outcome:
        contentType: application/json
        payload:
          schemaFormat: application/schema+json;version=draft-07
          schema:
            $schema: http://json-schema.org/draft-07/schema#
            title: CallbackOutcome
            type: object
            properties:
              eventId:
                type: string
                description: The same each time this outcome is published
              id:
                description: The callback's id; null in a rejection where it could not be read
                type:
                  - string
                  - 'null'
              requestId:
                description: The id that the producer gave; differs from `id` in a fan-out
                type:
                  - string
                  - 'null'
              webhookId:
                description: The `webhook-id` header that the receiver saw
                type:
                  - string
                  - 'null'
              tenant:
                type:
                  - string
                  - 'null'
              reference:
                type:
                  - string
                  - 'null'
              type:
                type:
                  - string
                  - 'null'
              endpoint:
                type:
                  - string
                  - 'null'
              policy:
                type:
                  - string
                  - 'null'
              host:
                description: The receiver's host, with the port unless that is the scheme's own
                type:
                  - string
                  - 'null'
              status:
                type: string
                enum:
                  - delivered
                  - failed
                  - cancelled
                  - expired
                  - unrouted
                  - rejected
              reason:
                anyOf:
                  - type: string
                    enum:
                      - exhausted
                      - gone
                      - blocked_address
                      - unreachable
                      - endpoint_removed
                      - tenant_removed
                      - invalid
                      - undecodable
                      - too_large
                      - conflict
                      - unknown_policy
                      - unknown_endpoint
                      - unknown_callback
                  - type: 'null'
              round:
                type: integer
                description: From 1; 0 in a rejection
              attempts:
                type: integer
                description: Attempts in this round
              totalAttempts:
                type: integer
                description: Attempts in all rounds
              lastStatusCode:
                anyOf:
                  - type: integer
                  - type: 'null'
              lastError:
                anyOf:
                  - type: string
                    enum:
                      - bad_status
                      - not_acknowledged
                      - dns_failure
                      - connection_refused
                      - connection_failed
                      - connection_reset
                      - connect_timeout
                      - timeout
                      - tls_failure
                      - bad_reply
                      - auth_failure
                      - blocked_address
                  - type: 'null'
              lastDurationMs:
                anyOf:
                  - type: integer
                  - type: 'null'
              metadata:
                type: object
                propertyNames:
                  type: string
                additionalProperties:
                  type: string
              requestedAt:
                type: string
                format: date-time
                description: The record's timestamp
              dueAt:
                anyOf:
                  - type: string
                    format: date-time
                  - type: 'null'
                description: When this round's first attempt was due
              firstAttemptAt:
                anyOf:
                  - type: string
                    format: date-time
                  - type: 'null'
                description: When this round's first attempt began
              finishedAt:
                type: string
                format: date-time
            required:
              - eventId
              - id
              - requestId
              - webhookId
              - tenant
              - reference
              - type
              - endpoint
              - policy
              - host
              - status
              - reason
              - round
              - attempts
              - totalAttempts
              - lastStatusCode
              - lastError
              - lastDurationMs
              - metadata
              - requestedAt
              - dueAt
              - firstAttemptAt
              - finishedAt
            description: The end of one round of a callback, or the rejection of a record
        headers:
          type: object
          properties:
            traceparent:
              type: string
              description: A W3C trace context, which the attempts and the outcome continue
        bindings:
          kafka:
            key:
              type: string
              description: The callback's webhookId; a rejection's eventId
      outcomeInAvro:
        description: In the Confluent wire format. Needs a schema registry
        contentType: application/octet-stream
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema:
            type: record
            name: CallbackOutcome
            namespace: callbackd
            doc: The end of one round of a callback, or the rejection of a record
            fields:
              - name: eventId
                type: string
                doc: The same each time this outcome is published
              - name: id
                type:
                  - 'null'
                  - string
                default: null
                doc: The callback's id; null in a rejection where it could not be read
              - name: requestId
                type:
                  - 'null'
                  - string
                default: null
                doc: The id that the producer gave; differs from `id` in a fan-out
              - name: webhookId
                type:
                  - 'null'
                  - string
                default: null
                doc: The `webhook-id` header that the receiver saw
              - name: tenant
                type:
                  - 'null'
                  - string
                default: null
              - name: reference
                type:
                  - 'null'
                  - string
                default: null
              - name: type
                type:
                  - 'null'
                  - string
                default: null
              - name: endpoint
                type:
                  - 'null'
                  - string
                default: null
              - name: policy
                type:
                  - 'null'
                  - string
                default: null
              - name: host
                type:
                  - 'null'
                  - string
                default: null
                doc: The receiver's host, with the port unless that is the scheme's own
              - name: status
                type: string
              - name: reason
                type:
                  - 'null'
                  - string
                default: null
              - name: round
                type: int
                doc: From 1; 0 in a rejection
              - name: attempts
                type: int
                doc: Attempts in this round
              - name: totalAttempts
                type: int
                doc: Attempts in all rounds
              - name: lastStatusCode
                type:
                  - 'null'
                  - int
                default: null
              - name: lastError
                type:
                  - 'null'
                  - string
                default: null
              - name: lastDurationMs
                type:
                  - 'null'
                  - int
                default: null
              - name: metadata
                type:
                  type: map
                  values: string
              - name: requestedAt
                type:
                  type: long
                  logicalType: timestamp-millis
                doc: The record's timestamp
              - name: dueAt
                type:
                  - 'null'
                  - type: long
                    logicalType: timestamp-millis
                default: null
                doc: When this round's first attempt was due
              - name: firstAttemptAt
                type:
                  - 'null'
                  - type: long
                    logicalType: timestamp-millis
                default: null
                doc: When this round's first attempt began
              - name: finishedAt
                type:
                  type: long
                  logicalType: timestamp-millis
        headers:
          type: object
          properties:
            traceparent:
              type: string
              description: A W3C trace context, which the attempts and the outcome continue
        bindings:
          kafka:
            key:
              type: string
              description: The callback's webhookId; a rejection's eventId
  health:
    address: '{prefix}.health'
    description: Holds one event for each change in a destination's health
    parameters:
      prefix:
        default: callback
        description: CALLBACKD_TOPIC_PREFIX
    messages:
      healthEvent:
        contentType: application/json
        payload:
          schemaFormat: application/schema+json;version=draft-07
          schema:
            $schema: http://json-schema.org/draft-07/schema#
            title: CallbackHealthEvent
            type: object
            properties:
              eventId:
                type: string
                description: The same each time this event is published
              type:
                type: string
                enum:
                  - destination.failing
                  - destination.recovered
                  - endpoint.disabled
              tenant:
                type: string
              endpoint:
                description: Null if the callbacks have a `url` of their own
                type:
                  - string
                  - 'null'
              host:
                type: string
                description: The receiver's host, with the port unless that is the scheme's own
              failingSince:
                type: string
                format: date-time
                description: The first failure of this outage. A recovery names the outage that it ends
              lastError:
                type: string
                enum:
                  - bad_status
                  - not_acknowledged
                  - dns_failure
                  - connection_refused
                  - connection_failed
                  - connection_reset
                  - connect_timeout
                  - timeout
                  - tls_failure
                  - bad_reply
                  - auth_failure
                  - blocked_address
                description: The code of the destination's latest failure
              lastStatusCode:
                anyOf:
                  - type: integer
                  - type: 'null'
                description: The status of that failure; null if there was no reply
              open:
                type: integer
                description: How many of the destination's callbacks are open
              at:
                type: string
                format: date-time
                description: When callbackd noticed the change
            required:
              - eventId
              - type
              - tenant
              - endpoint
              - host
              - failingSince
              - lastError
              - lastStatusCode
              - open
              - at
            description: A change in a destination's health
        bindings:
          kafka:
            key:
              type: string
              description: The tenant
  rejected:
    address: '{prefix}.rejected'
    description: Holds records that can't be used
    parameters:
      prefix:
        default: callback
        description: CALLBACKD_TOPIC_PREFIX
    messages:
      rejectedRecord:
        description: The record's own key, bytes and headers
        contentType: application/octet-stream
        headers:
          type: object
          properties:
            callbackd-reason:
              type: string
              description: The outcome's reason
              enum:
                - invalid
                - undecodable
                - too_large
                - conflict
                - unknown_policy
                - unknown_endpoint
                - unknown_callback
            callbackd-error:
              type: string
              description: What is wrong, in words
            callbackd-truncated:
              type: string
              description: Present if the record was too large to copy whole
          required:
            - callbackd-reason
            - callbackd-error
operations:
  readRequests:
    action: receive
    channel:
      $ref: '#/channels/requested'
  publishOutcomes:
    action: send
    channel:
      $ref: '#/channels/outcome'
  publishHealthEvents:
    action: send
    channel:
      $ref: '#/channels/health'
  publishRejectedRecords:
    action: send
    channel:
      $ref: '#/channels/rejected'
