openapi: 3.1.0
info:
  title: Backspool console
  version: "1"
  description: >-
    Reads an archive. A parameter is the command line's option of that name, with the same meaning and messages, and an
    unknown one is refused. Times in answers are epoch milliseconds. Ignore fields and events that you do not know.
    What is marked `x-internal` is for the console's own page, and may change in any release.
servers:
  - url: /api/v1
security:
  - token: []
paths:
  /session:
    post:
      operationId: startSession
      x-internal: true
      summary: Trades the token for a cookie, which a browser can send in its place.
      responses:
        "204":
          description: The cookie is set.
        default:
          $ref: "#/components/responses/Refusal"
  /topics:
    get:
      operationId: listTopics
      summary: What is archived, as `backspool ls --by-topic` has it. With no parameter, Kafka's internal topics are listed too.
      parameters:
        - $ref: "#/components/parameters/topic"
        - $ref: "#/components/parameters/include"
        - $ref: "#/components/parameters/exclude"
      responses:
        "200":
          description: The topics, by name.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Topics" }
        default:
          $ref: "#/components/responses/Refusal"
  /timeline:
    get:
      operationId: countRecords
      summary: The records in each bucket of time, as `backspool timeline` counts them, and the gaps.
      parameters:
        - $ref: "#/components/parameters/topic"
        - $ref: "#/components/parameters/include"
        - $ref: "#/components/parameters/exclude"
        - $ref: "#/components/parameters/partition"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/last"
        - $ref: "#/components/parameters/zone"
        - $ref: "#/components/parameters/from-offset"
        - $ref: "#/components/parameters/to-offset"
        - $ref: "#/components/parameters/generation"
        - $ref: "#/components/parameters/max-messages"
        - $ref: "#/components/parameters/key"
        - $ref: "#/components/parameters/key-base64"
        - $ref: "#/components/parameters/contains"
        - $ref: "#/components/parameters/header"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/last-per-key"
        - $ref: "#/components/parameters/isolation-level"
        - $ref: "#/components/parameters/key-format"
        - $ref: "#/components/parameters/value-format"
        - $ref: "#/components/parameters/skip-damaged"
        - $ref: "#/components/parameters/events"
        - name: bucket
          in: query
          description: The length of a bucket, such as 1m. The default is a round one that gives at most 48.
          schema: { type: string }
      responses:
        "200":
          description: The timeline. Look at `exact`. With `events`, its fields are those of the line `end`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Timeline" }
            application/x-ndjson:
              schema: { $ref: "#/components/schemas/Event" }
        default:
          $ref: "#/components/responses/Refusal"
  /records:
    get:
      operationId: replay
      summary: Streams exactly what `backspool replay` prints.
      description: >-
        Where the command would exit with 1, the connection is cut before the response ends, or the status is 500 if
        nothing had been sent. With `events`, a line says so instead. Closing the connection stops the scan.
      parameters:
        - $ref: "#/components/parameters/topic"
        - $ref: "#/components/parameters/include"
        - $ref: "#/components/parameters/exclude"
        - $ref: "#/components/parameters/partition"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/last"
        - $ref: "#/components/parameters/zone"
        - $ref: "#/components/parameters/from-offset"
        - $ref: "#/components/parameters/to-offset"
        - $ref: "#/components/parameters/generation"
        - $ref: "#/components/parameters/max-messages"
        - $ref: "#/components/parameters/key"
        - $ref: "#/components/parameters/key-base64"
        - $ref: "#/components/parameters/contains"
        - $ref: "#/components/parameters/header"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/last-per-key"
        - $ref: "#/components/parameters/isolation-level"
        - $ref: "#/components/parameters/key-format"
        - $ref: "#/components/parameters/value-format"
        - $ref: "#/components/parameters/skip-damaged"
        - $ref: "#/components/parameters/events"
        - name: order
          in: query
          description: The default is merged.
          schema: { enum: [merged, time, offset] }
        - name: follow
          in: query
          description: Go on with new records, until the client closes.
          schema: { type: boolean }
        - name: speed
          in: query
          description: Keep a multiple of the original pace.
          schema: { type: number }
        - name: format
          in: query
          description: json (the default), csv, parquet, or a format string.
          schema: { type: string }
        - name: encoding
          in: query
          description: Whether text is in base64 too.
          schema: { enum: [auto, base64] }
        - name: decode
          in: query
          description: Decode keys and values.
          schema: { type: boolean }
        - name: select
          in: query
          description: Expressions for the columns.
          schema: { type: array, items: { type: string } }
        - name: resume
          in: query
          description: With `events`, go on from a token, and give the next in the line `end`. The first is empty.
          schema: { type: string }
        - name: after
          in: query
          description: In time order, only what comes after TS:TOPIC:PARTITION:GENERATION:OFFSET. Unlike `resume`, it misses earlier records that are archived later.
          schema: { type: string }
        - name: max-record-bytes
          in: query
          description: With `events`, send a line `large` in place of a record with more bytes.
          schema: { type: integer, format: int64, minimum: 0 }
        - name: download
          in: query
          description: Name a file to save it as. CSV then starts with a byte order mark.
          schema: { type: boolean }
        - name: allow-incomplete
          in: query
          description: End in good order, although records were left out or not decoded.
          schema: { type: boolean }
      responses:
        "200":
          description: The records.
          content:
            application/x-ndjson:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Record"
                  - $ref: "#/components/schemas/Event"
            text/csv: {}
            text/plain: {}
            application/vnd.apache.parquet: {}
        default:
          $ref: "#/components/responses/Refusal"
  /groups:
    get:
      operationId: listGroups
      summary: Where the consumer groups had committed, as `backspool groups --json` has it.
      parameters:
        - $ref: "#/components/parameters/topic"
        - $ref: "#/components/parameters/zone"
        - name: at
          in: query
          description: The time. The default is the latest that is known.
          schema: { type: string }
        - name: group
          in: query
          description: Groups, by name.
          schema: { type: array, items: { type: string } }
        - name: groups
          in: query
          description: A regular expression on the whole name of a group.
          schema: { type: string }
        - name: deleted
          in: query
          description: Also the positions that Kafka had dropped.
          schema: { type: boolean }
      responses:
        "200":
          description: The positions. If `problems` has any, they may not be all.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Groups" }
        default:
          $ref: "#/components/responses/Refusal"
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
  responses:
    Refusal:
      description: >-
        400 for bad input, 401 without the token, 403 for an unknown Host, 429 past the limit of queries, and 500 for a
        failure.
      content:
        application/json:
          schema:
            type: object
            properties:
              error: { type: string }
  parameters:
    topic:
      name: topic
      in: query
      description: Topics. Repeat it, or give a list with commas. The default is all but Kafka's internal ones.
      schema: { type: array, items: { type: string } }
    include:
      name: include
      in: query
      description: A regular expression on the whole name of a topic.
      schema: { type: string }
    exclude:
      name: exclude
      in: query
      description: The same, for topics to leave out.
      schema: { type: string }
    partition:
      name: partition
      in: query
      description: Partitions. The default is all.
      schema: { type: array, items: { type: integer } }
    from:
      name: from
      in: query
      description: The window's start, inclusive, in any form that the command line takes.
      schema: { type: string }
    to:
      name: to
      in: query
      description: The window's end, exclusive.
      schema: { type: string }
    last:
      name: last
      in: query
      description: A window of this length, such as 15m, that ends now or at `to`.
      schema: { type: string }
    zone:
      name: zone
      in: query
      description: The zone of times that have no offset. The default is UTC.
      schema: { type: string }
    from-offset:
      name: from-offset
      in: query
      description: The first offset in each partition.
      schema: { type: integer, format: int64, minimum: 0 }
    to-offset:
      name: to-offset
      in: query
      description: The offset to stop before.
      schema: { type: integer, format: int64, minimum: 0 }
    generation:
      name: generation
      in: query
      description: One life of a recreated topic, or `all`.
      schema: { type: string }
    max-messages:
      name: max-messages
      in: query
      description: The most records. By default there is no limit.
      schema: { type: integer, format: int64, minimum: 0 }
    key:
      name: key
      in: query
      description: Any of these keys, as text.
      schema: { type: array, items: { type: string } }
    key-base64:
      name: key-base64
      in: query
      description: Any of these keys, in base64.
      schema: { type: array, items: { type: string } }
    contains:
      name: contains
      in: query
      description: All of these texts, in the bytes of the key, the value or a header.
      schema: { type: array, items: { type: string } }
    header:
      name: header
      in: query
      description: All of these headers, each as NAME=VALUE.
      schema: { type: array, items: { type: string } }
    where:
      name: where
      in: query
      description: CEL expressions, all of which must be true.
      schema: { type: array, items: { type: string } }
    last-per-key:
      name: last-per-key
      in: query
      description: Only each key's last value.
      schema: { type: boolean }
    isolation-level:
      name: isolation-level
      in: query
      description: For a broker's directory.
      schema: { enum: [read_committed, read_uncommitted] }
    key-format:
      name: key-format
      in: query
      description: What keys are. A schema file can be named only when the console starts.
      schema: { enum: [auto, raw, text, json, short, int, long, float, double] }
    value-format:
      name: value-format
      in: query
      description: What values are.
      schema: { enum: [auto, raw, text, json, short, int, long, float, double] }
    skip-damaged:
      name: skip-damaged
      in: query
      description: Go on past damage. The answer is then not exact.
      schema: { type: boolean }
    events:
      name: events
      in: query
      description: Answer in JSON Lines, with lines on the window, the progress and the end.
      schema: { type: boolean }
  schemas:
    Number: { type: integer, format: int64 }
    NumberOrNull: { type: [integer, "null"], format: int64 }
    Texts: { type: array, items: { type: string } }
    Topics:
      type: object
      properties:
        topics:
          type: array
          items:
            type: object
            properties:
              topic: { type: string }
              partitions: { $ref: "#/components/schemas/Number" }
              generations: { $ref: "#/components/schemas/Number" }
              earliest_ts: { $ref: "#/components/schemas/NumberOrNull" }
              latest_ts: { $ref: "#/components/schemas/NumberOrNull" }
              records: { $ref: "#/components/schemas/Number" }
              bytes: { $ref: "#/components/schemas/Number" }
              segments: { $ref: "#/components/schemas/Number" }
              gaps: { $ref: "#/components/schemas/Number" }
              remote_only_offsets:
                {
                  $ref: "#/components/schemas/Number",
                  description: "Those that a store has left to a bucket which is not read.",
                }
              doubts: { $ref: "#/components/schemas/Number", description: "Unverified joins and doubtful records." }
              damaged_ranges:
                {
                  $ref: "#/components/schemas/Number",
                  description: "Those that the manifests show, or that a query has met.",
                }
              recreated: { type: boolean }
        store_options:
          $ref: "#/components/schemas/Texts"
          description: The options by which a command reads the same stores.
          x-internal: true
        decoding_options:
          $ref: "#/components/schemas/Texts"
          description: Those by which it decodes as the console does.
          x-internal: true
    Timeline:
      type: object
      properties:
        bucket_ms: { $ref: "#/components/schemas/Number" }
        intervals:
          type: array
          items:
            type: object
            properties:
              from: { $ref: "#/components/schemas/Number" }
              to: { $ref: "#/components/schemas/Number" }
              records: { $ref: "#/components/schemas/Number" }
        untimed: { $ref: "#/components/schemas/Number", description: "Records with no timestamp." }
        unjudged: { $ref: "#/components/schemas/Number", description: "Records that `where` could not judge." }
        exact: { type: boolean }
        gaps:
          type: array
          items:
            type: object
            properties:
              kind: { enum: [gap, damage, unverified_join, doubtful, recreated] }
              topic: { type: string }
              partition: { $ref: "#/components/schemas/Number" }
              generation: { $ref: "#/components/schemas/Number" }
              first_offset: { $ref: "#/components/schemas/Number" }
              last_offset: { $ref: "#/components/schemas/Number" }
              from:
                {
                  $ref: "#/components/schemas/NumberOrNull",
                  description: "The time of the record before it, if one was found.",
                }
              to: { $ref: "#/components/schemas/NumberOrNull", description: "That of the record after it." }
        unplaced_gaps:
          { $ref: "#/components/schemas/Number", description: "Those past the first 200, which were not looked up." }
        warnings: { $ref: "#/components/schemas/Texts" }
    Record:
      type: object
      properties:
        topic: { type: string }
        partition: { $ref: "#/components/schemas/Number" }
        generation: { $ref: "#/components/schemas/Number" }
        offset: { $ref: "#/components/schemas/Number" }
        tstype: { enum: [create, logappend, unknown] }
        ts: { $ref: "#/components/schemas/Number" }
        headers: { type: array, description: "Names and values in turn." }
        headers_encoding: { enum: [base64] }
        key: { description: "Text or null; with `decode`, any JSON." }
        key_encoding: { enum: [base64, decoded] }
        key_schema_id: { type: [integer, string] }
        payload: { description: "The value, likewise." }
        payload_encoding: { enum: [base64, decoded] }
        value_schema_id: { type: [integer, string] }
    Event:
      type: object
      properties:
        event:
          {
            enum: [start, progress, warning, large, end, error],
            description: "A stream ends with `end` or `error`, or was cut.",
          }
        from: { $ref: "#/components/schemas/NumberOrNull", description: "start: the window, as it was understood." }
        to: { $ref: "#/components/schemas/NumberOrNull", description: "start" }
        bytes_estimate:
          { $ref: "#/components/schemas/Number", description: "start: about how much of the logs the window holds." }
        bytes_read: { $ref: "#/components/schemas/Number", description: "progress: five times a second." }
        message: { type: string, description: "warning, error" }
        damage: { type: boolean, description: "error: whether `skip-damaged` would get past it." }
        bytes:
          {
            $ref: "#/components/schemas/Number",
            description: "large: the record's size. The line also has its topic, partition, generation, offset and ts.",
          }
        key_start: { type: [string, "null"], description: "large: the first 200 bytes, as text." }
        payload_start: { type: [string, "null"], description: "large" }
        records: { $ref: "#/components/schemas/Number", description: "end" }
        exact: { type: boolean, description: "end: false if records may be missing or repeated." }
        unjudged: { $ref: "#/components/schemas/Number", description: "end: records that `where` could not judge." }
        undecoded: { $ref: "#/components/schemas/Number", description: "end: records not decoded or computed in full." }
        resume: { type: string, description: "end: the token of the next page." }
    Groups:
      type: object
      properties:
        positions:
          type: array
          items:
            type: object
            properties:
              group: { type: string }
              topic: { type: string }
              partition: { $ref: "#/components/schemas/Number" }
              offset: { $ref: "#/components/schemas/Number" }
              metadata: { type: string }
              topic_id: { type: [string, "null"] }
              ts: { $ref: "#/components/schemas/Number" }
              source: { enum: [snapshot, archive, broker] }
              archive_end_offset: { $ref: "#/components/schemas/NumberOrNull" }
              behind: { $ref: "#/components/schemas/NumberOrNull" }
              deleted_ts: { $ref: "#/components/schemas/NumberOrNull" }
        warnings: { $ref: "#/components/schemas/Texts" }
        problems: { $ref: "#/components/schemas/Texts" }
