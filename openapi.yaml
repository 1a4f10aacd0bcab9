# Made by scripts/openapi. Change the code, not this file.
openapi: 3.1.0
info:
  title: Laneway
  version: 0.1.0
  description: The HTTP routes. docs/api.md also covers /ws/chat and /mcp.
servers:
- url: http://127.0.0.1:8420
paths:
  /health:
    get:
      operationId: health
      summary: Liveness. It never waits on Redis.
      security:
      - {}
      - metricsToken: []
      responses:
        '200':
          description: Alive. `paired` and `runtime` are guarded like /metrics.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /ready:
    get:
      operationId: ready
      summary: Readiness.
      security: []
      responses:
        '200':
          description: Redis answers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ready'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Redis is away, or the replica is draining.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics.
      security:
      - {}
      - metricsToken: []
      responses:
        '200':
          description: The metrics.
          content:
            text/plain:
              schema:
                type: string
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /pair:
    post:
      operationId: pair
      summary: Trade a pairing code for a token.
      security: []
      parameters:
      - name: X-Pairing-Code
        in: header
        description: From `laneway serve` or `laneway pair`. It works once, for ten minutes.
        required: true
        schema:
          type: string
          pattern: ^[0-9]{6}$
      responses:
        '200':
          description: Paired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Paired'
        '403':
          description: The code is missing, wrong, used or expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address is locked out, or is trying too often.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /webhook:
    post:
      operationId: webhook
      summary: Send a message to the agent. Hanging up does not cancel the turn.
      security:
      - token: []
      parameters:
      - name: X-Session-Id
        in: header
        description: The session, up to 128 characters, unless the body names one.
        required: false
        schema:
          type: string
      - name: X-Idempotency-Key
        in: header
        description: A repeat joins the first turn.
        required: false
        schema:
          type: string
          maxLength: 256
      - name: Idempotency-Key
        in: header
        description: Used when X-Idempotency-Key is absent; up to 256 characters.
        required: false
        schema:
          type: string
      - name: X-Webhook-Secret
        in: header
        description: Required when gateway.webhook_secret is set.
        required: false
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` gives a 202 at once.'
        required: false
        schema:
          type: string
      - name: agent
        in: query
        description: The agent that answers.
        required: false
        schema:
          type: string
          examples:
          - default
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Message'
      responses:
        '200':
          description: 'The answer, or with `Accept: text/event-stream` its frames.'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Reply'
            text/event-stream:
              schema:
                type: object
                description: Each event.
                properties:
                  event:
                    type: string
                  data:
                    type: string
        '202':
          description: Stored, and not yet answered. `Location` names the turn.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Accepted'
          headers:
            Location:
              required: true
              schema:
                type: string
        '400':
          description: The body, the session, the agent or the key is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '402':
          description: A cap on spending is reached.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: The turn was stopped.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '422':
          description: The idempotency key was first used with another message.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Over the quota, or the session's or principal's queue is full.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '502':
          description: The turn failed, most often because the model did.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Redis is away, too many messages are waiting, or no model is set up.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '504':
          description: The turn timed out, or no worker of its pool came.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /v1/turns/{id}:
    get:
      operationId: get_turn
      summary: Look at a turn.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: The id that /webhook gave.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The turn as it stands.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Turn'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired, or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: stop_turn
      summary: Stop a turn. One that has ended stays as it is.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: The id that /webhook gave.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The turn as it stands.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Turn'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired, or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/models:
    get:
      operationId: list_models
      summary: List the agents, as OpenAI's models.
      security:
      - token: []
      parameters:
      - name: X-Webhook-Secret
        in: header
        description: Required when gateway.webhook_secret is set.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: With several agents, `auto` comes first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AgentList'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
          headers:
            Retry-After:
              required: false
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
          headers:
            Retry-After:
              required: false
              schema:
                type: integer
  /v1/models/{id}:
    get:
      operationId: get_model
      summary: Look at one agent.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: An agent's name, or `auto`.
        required: true
        schema:
          type: string
      - name: X-Webhook-Secret
        in: header
        description: Required when gateway.webhook_secret is set.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The agent.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ListedAgent'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '404':
          description: No agent has that name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
          headers:
            Retry-After:
              required: false
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
          headers:
            Retry-After:
              required: false
              schema:
                type: integer
  /v1/chat/completions:
    post:
      operationId: create_completion
      summary: Run an agent, as OpenAI's clients ask for it. Hanging up does not cancel the turn.
      security:
      - token: []
      parameters:
      - name: X-Session-Id
        in: header
        description: The session, up to 128 characters, unless the body names one.
        required: false
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A repeat joins the first turn. Up to 256 characters.
        required: false
        schema:
          type: string
      - name: X-Webhook-Secret
        in: header
        description: Required when gateway.webhook_secret is set.
        required: false
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompletionRequest'
      responses:
        '200':
          description: The answer, or with `stream` its chunks.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Completion'
            text/event-stream:
              schema:
                type: object
                description: Each event.
                properties:
                  event:
                    type: string
                  data:
                    type: string
        '400':
          description: It is not valid, not supported or too long for the model, or its turn was stopped.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '404':
          description: No agent has the model's name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '413':
          description: The body is over 4 MiB, or its last message is too large.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '422':
          description: The idempotency key was first used with another request.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '429':
          description: Over the quota, a queue is full, or a budget is spent.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
          headers:
            Retry-After:
              required: false
              schema:
                type: integer
        '502':
          description: The turn failed. If a skill had acted, `x-should-retry` is false.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
        '503':
          description: Redis is away, the replica is full or shutting down, or no model is set up.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
          headers:
            Retry-After:
              required: false
              schema:
                type: integer
        '504':
          description: The turn timed out, or the wait for it did.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenAIError'
  /v1/sessions:
    get:
      operationId: list_sessions
      summary: List sessions.
      security:
      - token: []
      parameters:
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      - name: before
        in: query
        description: From the page before.
        required: false
        schema:
          default: ''
          pattern: ^([0-9a-f]{20})?$
          title: Before
          type: string
      - name: limit
        in: query
        description: The most sessions in a page.
        required: false
        schema:
          default: 50
          maximum: 200
          minimum: 1
          title: Limit
          type: integer
      responses:
        '200':
          description: Those that began last come first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionList'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    post:
      operationId: import_session
      summary: Import a session of up to 4 MiB, whole or not at all.
      security:
      - token: []
      parameters:
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      - name: name
        in: query
        description: An unused name. By default one is made up.
        required: false
        schema:
          default: ''
          maxLength: 128
          title: Name
          type: string
      requestBody:
        required: true
        content:
          text/plain:
            schema:
              $ref: '#/components/schemas/TranscriptFile'
      responses:
        '201':
          description: The new session.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: That name has a session or a turn already.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is too large.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: The message quota is spent.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: prune_sessions
      summary: Delete the sessions that have been idle for some time.
      security:
      - token: []
      parameters:
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      - name: older_than_days
        in: query
        description: Counted from a session's last turn.
        required: true
        schema:
          maximum: 36500
          minimum: 0
          title: Older Than Days
          type: number
      - name: dry_run
        in: query
        description: Only tell what would go.
        required: false
        schema:
          default: false
          title: Dry Run
          type: boolean
      responses:
        '200':
          description: What went, or would go.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Pruned'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/sessions/search:
    get:
      operationId: search_sessions
      summary: Search the messages of all sessions.
      security:
      - token: []
      parameters:
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      - name: q
        in: query
        description: What to look for, by words or by meaning.
        required: true
        schema:
          maxLength: 2000
          minLength: 1
          title: Q
          type: string
      - name: limit
        in: query
        description: How many messages.
        required: false
        schema:
          default: 10
          maximum: 100
          minimum: 1
          title: Limit
          type: integer
      responses:
        '200':
          description: The best come first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Found'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: The message quota is spent.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/sessions/{session}:
    get:
      operationId: get_session
      summary: Read a session, a page of turns at a time.
      security:
      - token: []
      parameters:
      - name: session
        in: path
        description: Its id, or a name for the session that is current.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      - name: start
        in: query
        description: From the page before.
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          title: Start
          type: integer
      - name: limit
        in: query
        description: The most turns in a page.
        required: false
        schema:
          default: 50
          maximum: 200
          minimum: 1
          title: Limit
          type: integer
      responses:
        '200':
          description: Its oldest turns from `start` on.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionPage'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired, deleted or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    patch:
      operationId: rename_session
      summary: Give a session a title.
      security:
      - token: []
      parameters:
      - name: session
        in: path
        description: Its id, or a name for the session that is current.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTitle'
      responses:
        '200':
          description: The session.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired, deleted or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is too large.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: delete_session
      summary: Delete a session.
      security:
      - token: []
      parameters:
      - name: session
        in: path
        description: Its id, or a name for the session that is current.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      responses:
        '200':
          description: It is gone.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deleted'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired, deleted or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/sessions/{session}/export:
    get:
      operationId: export_session
      summary: Export a session.
      security:
      - token: []
      parameters:
      - name: session
        in: path
        description: Its id, or a name for the session that is current.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      responses:
        '200':
          description: A heading, and a line for each turn.
          content:
            application/x-ndjson:
              schema:
                type: string
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired, deleted or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/sessions/{session}/fork:
    post:
      operationId: fork_session
      summary: Copy a session, to go on under another name.
      security:
      - token: []
      parameters:
      - name: session
        in: path
        description: Its id, or a name for the session that is current.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      - name: name
        in: query
        description: An unused name. By default one is made up.
        required: false
        schema:
          default: ''
          maxLength: 128
          title: Name
          type: string
      responses:
        '201':
          description: The new session.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired, deleted or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: That name has a session or a turn already.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: The message quota is spent.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/approvals:
    get:
      operationId: list_approvals
      summary: 'For owners: list their own open requests, and those that were put to all owners.'
      security:
      - token: []
      responses:
        '200':
          description: Those that expire soonest come first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Approvals'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/approvals/{request_id}:
    get:
      operationId: get_approval
      summary: 'For owners: look at an open request, with its arguments uncut.'
      security:
      - token: []
      parameters:
      - name: request_id
        in: path
        description: From a waiting turn, or the list.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The request.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WholeApproval'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, answered or expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    post:
      operationId: answer_approval
      summary: 'For owners: answer a request. Its turn then goes on.'
      security:
      - token: []
      parameters:
      - name: request_id
        in: path
        description: From a waiting turn, or the list.
        required: true
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Ruling'
      responses:
        '200':
          description: The answer is stored.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ruled'
        '400':
          description: The body is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, answered or expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/schedules:
    get:
      operationId: list_schedules
      summary: List your schedules.
      security:
      - token: []
      responses:
        '200':
          description: The oldest come first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleList'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    post:
      operationId: create_schedule
      summary: Make a schedule.
      security:
      - token: []
      parameters:
      - name: Idempotency-Key
        in: header
        description: A repeat gets the first schedule, as it stands.
        required: false
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSchedule'
      responses:
        '201':
          description: The schedule, with its next runs.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSchedule'
        '400':
          description: The body is not valid, or its time has passed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: The workflow is unknown, or not yours to run.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: You have as many schedules as are allowed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is too large.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: The message quota is spent.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/schedules/{id}:
    get:
      operationId: get_schedule
      summary: Look at a schedule and its past runs.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: The schedule's id.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The schedule.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleWithHistory'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, removed or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    patch:
      operationId: change_schedule
      summary: Change, pause or resume a schedule. What is left out stays.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: The schedule's id.
        required: true
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScheduleChange'
      responses:
        '200':
          description: The schedule, with its next runs.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredSchedule'
        '400':
          description: The body is not valid, or its time has passed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, removed or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Other changes kept coming in between.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is too large.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: The message quota is spent.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: delete_schedule
      summary: Remove a schedule with its history, and stop its runs.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: The schedule's id.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: It is gone.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RemovedSchedule'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, removed or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/schedules/{id}/runs:
    post:
      operationId: run_schedule
      summary: Run a schedule now, even a paused one.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: The schedule's id.
        required: true
        schema:
          type: string
      responses:
        '202':
          description: The run is stored.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StartedRun'
          headers:
            Location:
              required: true
              schema:
                type: string
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, removed or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: An earlier run has yet to end, and the schedule skips overlapping runs.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: The message quota is spent.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/workflows:
    get:
      operationId: list_workflows
      summary: List the workflows that the caller may run.
      security:
      - token: []
      responses:
        '200':
          description: By name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WorkflowList'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/workflows/{name}:
    get:
      operationId: get_workflow
      summary: Look at a workflow.
      security:
      - token: []
      parameters:
      - name: name
        in: path
        description: The workflow's name.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The workflow.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Workflow'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: There is none of that name that the caller may run.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/workflows/{name}/runs:
    post:
      operationId: start_run
      summary: Start a run. It counts as a message, and hanging up does not cancel it.
      security:
      - token: []
      parameters:
      - name: name
        in: path
        description: The workflow's name.
        required: true
        schema:
          type: string
      - name: X-Idempotency-Key
        in: header
        description: A repeat joins the first run.
        required: false
        schema:
          type: string
          maxLength: 256
      - name: Idempotency-Key
        in: header
        description: Used when X-Idempotency-Key is absent.
        required: false
        schema:
          type: string
      - name: X-Webhook-Secret
        in: header
        description: Required when gateway.webhook_secret is set.
        required: false
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRun'
      responses:
        '200':
          description: 'It has ended, well or not: see `status`.'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        '202':
          description: It is stored, and has not ended. `Location` names it.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Accepted'
          headers:
            Location:
              required: true
              schema:
                type: string
        '400':
          description: The body or the key is not valid, or the input does not fit.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: There is none of that name that the caller may run.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The input is over 256 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '422':
          description: The idempotency key was first used with another workflow or input.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Over the quota, or too many of the caller's runs have yet to end.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/runs:
    get:
      operationId: list_runs
      summary: List runs.
      security:
      - token: []
      parameters:
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      - name: workflow
        in: query
        description: Only the runs of this workflow.
        required: false
        schema:
          default: ''
          maxLength: 64
          title: Workflow
          type: string
      - name: limit
        in: query
        description: How many at most.
        required: false
        schema:
          default: 20
          maximum: 10000
          minimum: 1
          title: Limit
          type: integer
      responses:
        '200':
          description: Those that began last come first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RunList'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/runs/{id}:
    get:
      operationId: get_run
      summary: Look at a run, with its steps.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: The run's id.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      responses:
        '200':
          description: The run as it stands.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: cancel_run
      summary: Cancel a run. A step that is running stops a moment later.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: The run's id.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: Another's sessions, for the scope `admin`. It is logged.
        required: false
        schema:
          default: ''
          maxLength: 256
          title: Principal
          type: string
      responses:
        '200':
          description: The run as it stands.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired or another principal's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It is done or has failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/goals:
    post:
      operationId: start_goal
      summary: Set a goal.
      security:
      - token: []
      parameters:
      - name: Idempotency-Key
        in: header
        description: For a day, a repeat with the same key does nothing more.
        required: false
        schema:
          type: string
      - name: X-Webhook-Secret
        in: header
        description: Needed if gateway.webhook_secret is set.
        required: false
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewGoal'
      responses:
        '200':
          description: This key has started it before.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GoalSummary'
        '202':
          description: It is stored.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GoalSummary'
          headers:
            Location:
              required: true
              schema:
                type: string
        '400':
          description: The body is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Too many goals are active.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '422':
          description: The key was first used with another goal.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: The quota of messages is used up.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or no model is set up.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    get:
      operationId: list_goals
      summary: List your goals.
      security:
      - token: []
      responses:
        '200':
          description: The newest comes first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GoalList'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/goals/{id}:
    get:
      operationId: get_goal
      summary: Look at a goal, with its spending and its trace.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: Such as g1. Each principal's goals are numbered apart.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The goal as it stands.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GoalDetail'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown or has expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: stop_goal
      summary: Stop a goal. One that has ended stays as it is.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: Such as g1. Each principal's goals are numbered apart.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The goal as it stands.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GoalSummary'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown or has expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/goals/{id}/messages:
    post:
      operationId: message_goal
      summary: Answer a goal's question, or steer it.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: Such as g1. Each principal's goals are numbered apart.
        required: true
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For a day, a repeat with the same key does nothing more.
        required: false
        schema:
          type: string
      - name: X-Webhook-Secret
        in: header
        description: Needed if gateway.webhook_secret is set.
        required: false
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GoalMessage'
      responses:
        '200':
          description: The message is stored.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GoalSummary'
        '400':
          description: The body is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown or has expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: The goal has ended, or takes no more messages.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/notifications:
    post:
      operationId: send_notification
      summary: Send a message to a principal's chats, with no model call. It waits out their quiet hours.
      security:
      - token: []
      parameters:
      - name: principal
        in: query
        description: Another principal, for the scope `admin`. It is logged.
        required: false
        schema:
          type: string
          maxLength: 256
          pattern: ^[!-~]*$
      - name: X-Idempotency-Key
        in: header
        description: A repeat sends nothing.
        required: false
        schema:
          type: string
          maxLength: 256
      - name: Idempotency-Key
        in: header
        description: Used when X-Idempotency-Key is absent.
        required: false
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewNotification'
      responses:
        '202':
          description: Stored.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Notification'
          headers:
            Location:
              required: true
              schema:
                type: string
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: The principal has no chat.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '422':
          description: The idempotency key was first used with another text.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Over the hourly limit, or too many are held.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or too many messages are waiting.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/timezone:
    get:
      operationId: get_timezone
      summary: Show a principal's time zone.
      security:
      - token: []
      parameters:
      - name: principal
        in: query
        description: Another principal, for the scope `admin`. It is logged.
        required: false
        schema:
          type: string
          maxLength: 256
          pattern: ^[!-~]*$
      responses:
        '200':
          description: The zone, and the time there.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Zone'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    put:
      operationId: set_timezone
      summary: Set a principal's time zone.
      security:
      - token: []
      parameters:
      - name: principal
        in: query
        description: Another principal, for the scope `admin`. It is logged.
        required: false
        schema:
          type: string
          maxLength: 256
          pattern: ^[!-~]*$
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewZone'
      responses:
        '200':
          description: The zone, and the time there.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Zone'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /telegram:
    post:
      operationId: receive_update_telegram
      summary: An update, in the platform's own form.
      security: []
      responses:
        '200':
          description: Stored, seen before, or of no use.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stored'
        '401':
          description: The signature or secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 4 MiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address sent too many bad signatures.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or the update could not be read in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /telegram/{name}:
    post:
      operationId: receive_update_telegram_named
      summary: An update, in the platform's own form.
      security: []
      parameters:
      - name: name
        in: path
        description: The NAME of [channels.NAME].
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Stored, seen before, or of no use.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stored'
        '401':
          description: The signature or secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 4 MiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address sent too many bad signatures.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or the update could not be read in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /whatsapp:
    get:
      operationId: answer_handshake_whatsapp
      summary: The platform's check of this address.
      security: []
      responses:
        '200':
          description: The challenge.
          content:
            text/plain:
              schema:
                type: string
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: receive_update_whatsapp
      summary: An update, in the platform's own form.
      security: []
      responses:
        '200':
          description: Stored, seen before, or of no use.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stored'
        '401':
          description: The signature or secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 4 MiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address sent too many bad signatures.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or the update could not be read in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /whatsapp/{name}:
    get:
      operationId: answer_handshake_whatsapp_named
      summary: The platform's check of this address.
      security: []
      parameters:
      - name: name
        in: path
        description: The NAME of [channels.NAME].
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The challenge.
          content:
            text/plain:
              schema:
                type: string
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: receive_update_whatsapp_named
      summary: An update, in the platform's own form.
      security: []
      parameters:
      - name: name
        in: path
        description: The NAME of [channels.NAME].
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Stored, seen before, or of no use.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stored'
        '401':
          description: The signature or secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 4 MiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address sent too many bad signatures.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or the update could not be read in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /slack:
    post:
      operationId: receive_update_slack
      summary: An update, in the platform's own form.
      security: []
      responses:
        '200':
          description: Stored, seen before, or of no use.
          content: {}
        '401':
          description: The signature or secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 4 MiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address sent too many bad signatures.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or the update could not be read in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /slack/{name}:
    post:
      operationId: receive_update_slack_named
      summary: An update, in the platform's own form.
      security: []
      parameters:
      - name: name
        in: path
        description: The NAME of [channels.NAME].
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Stored, seen before, or of no use.
          content: {}
        '401':
          description: The signature or secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 4 MiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address sent too many bad signatures.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or the update could not be read in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /discord:
    post:
      operationId: receive_update_discord
      summary: An update, in the platform's own form.
      security: []
      responses:
        '200':
          description: Stored, seen before, or of no use.
          content: {}
        '401':
          description: The signature or secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 4 MiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address sent too many bad signatures.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or the update could not be read in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /discord/{name}:
    post:
      operationId: receive_update_discord_named
      summary: An update, in the platform's own form.
      security: []
      parameters:
      - name: name
        in: path
        description: The NAME of [channels.NAME].
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Stored, seen before, or of no use.
          content: {}
        '401':
          description: The signature or secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No channel takes webhooks here.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 4 MiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address sent too many bad signatures.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or the update could not be read in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /hooks/{name}:
    post:
      operationId: receive_event
      summary: Deliver a signed event. The body is the sender's own; docs/hooks.md has the schemes.
      security: []
      parameters:
      - name: name
        in: path
        description: The NAME of a [hooks.NAME] table.
        required: true
        schema:
          type: string
      - name: webhook-id
        in: header
        description: 'Scheme `standard`: the event''s id.'
        required: false
        schema:
          type: string
      - name: webhook-timestamp
        in: header
        description: 'Scheme `standard`: seconds since 1970.'
        required: false
        schema:
          type: string
      - name: webhook-signature
        in: header
        description: 'Scheme `standard`: signatures, between spaces.'
        required: false
        schema:
          type: string
      - name: X-Hub-Signature-256
        in: header
        description: 'Scheme `github`: the signature.'
        required: false
        schema:
          type: string
      - name: X-GitHub-Event
        in: header
        description: 'Scheme `github`: the kind of event.'
        required: false
        schema:
          type: string
      - name: X-Signature-256
        in: header
        description: Scheme `hmac-sha256`, unless the hook names another.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Stored as a turn or a dead letter, seen before, or skipped by the filter.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HookReceipt'
        '400':
          description: The hook's filter failed on this event.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The signature is missing or wrong, or its timestamp is stale.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No hook has this name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 4 MiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many events were refused, or this address sent too many bad signatures.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away or full.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /.well-known/oauth-protected-resource/mcp:
    get:
      operationId: resource_metadata
      summary: Find the authorization server for /mcp.
      security: []
      responses:
        '200':
          description: As in RFC 9728.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResourceMetadata'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: OAuth is off, or needs gateway.public_url.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /.well-known/oauth-protected-resource:
    get:
      operationId: resource_metadata_at_root
      summary: Find the authorization server for /mcp.
      security: []
      responses:
        '200':
          description: As in RFC 9728.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResourceMetadata'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: OAuth is off, or needs gateway.public_url.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /.well-known/oauth-authorization-server:
    get:
      operationId: server_metadata
      summary: Find the OAuth endpoints.
      security: []
      responses:
        '200':
          description: As in RFC 8414.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServerMetadata'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: OAuth is off, or needs gateway.public_url.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /oauth/register:
    post:
      operationId: register_client
      summary: Register an OAuth client. That gives it no access.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClientMetadata'
      responses:
        '201':
          description: As in RFC 7591.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Registration'
        '400':
          description: The request is refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OAuthError'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: OAuth is off, or needs gateway.public_url.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /oauth/authorize:
    get:
      operationId: ask_consent
      summary: Ask a person to give a client the scope `mcp`.
      security: []
      parameters:
      - name: response_type
        in: query
        description: Always `code`.
        required: true
        schema:
          const: code
      - name: client_id
        in: query
        description: From registration, or a metadata document's URL.
        required: true
        schema:
          type: string
      - name: redirect_uri
        in: query
        description: One of the client's. It may be left out if there is only one.
        required: false
        schema:
          type: string
      - name: code_challenge
        in: query
        description: PKCE's challenge.
        required: true
        schema:
          type: string
      - name: code_challenge_method
        in: query
        description: Always `S256`.
        required: true
        schema:
          const: S256
      - name: state
        in: query
        description: It is sent back.
        required: false
        schema:
          type: string
          maxLength: 2000
      - name: resource
        in: query
        description: The address of /mcp.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The consent page.
          content:
            text/html:
              schema:
                type: string
        '400':
          description: The request or its client is not valid.
          content:
            text/html:
              schema:
                type: string
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: OAuth is off, or needs gateway.public_url.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address is trying too often.
          content:
            text/html:
              schema:
                type: string
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or too many metadata documents are being fetched.
          content:
            text/html:
              schema:
                type: string
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    post:
      operationId: answer_consent
      summary: The consent page's form.
      security: []
      parameters:
      - name: response_type
        in: query
        description: Always `code`.
        required: true
        schema:
          const: code
      - name: client_id
        in: query
        description: From registration, or a metadata document's URL.
        required: true
        schema:
          type: string
      - name: redirect_uri
        in: query
        description: One of the client's. It may be left out if there is only one.
        required: false
        schema:
          type: string
      - name: code_challenge
        in: query
        description: PKCE's challenge.
        required: true
        schema:
          type: string
      - name: code_challenge_method
        in: query
        description: Always `S256`.
        required: true
        schema:
          const: S256
      - name: state
        in: query
        description: It is sent back.
        required: false
        schema:
          type: string
          maxLength: 2000
      - name: resource
        in: query
        description: The address of /mcp.
        required: false
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ConsentForm'
      responses:
        '303':
          description: To the client, with `code` or `error`, and `state` and `iss`.
          content: {}
          headers:
            Location:
              required: true
              schema:
                type: string
        '400':
          description: The request or its client is not valid.
          content:
            text/html:
              schema:
                type: string
        '403':
          description: The page again, as the code is wrong; or a foreign Origin.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
            text/html:
              schema:
                type: string
        '404':
          description: OAuth is off, or needs gateway.public_url.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address is trying too often.
          content:
            text/html:
              schema:
                type: string
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away, or too many metadata documents are being fetched.
          content:
            text/html:
              schema:
                type: string
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /oauth/token:
    post:
      operationId: issue_tokens
      summary: Trade an authorization code or a refresh token for new tokens.
      security: []
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TokenRequest'
      responses:
        '200':
          description: They are good for /mcp alone.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/IssuedTokens'
        '400':
          description: The request is refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OAuthError'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: OAuth is off, or needs gateway.public_url.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /oauth/revoke:
    post:
      operationId: revoke_grant
      summary: End the whole grant that a token belongs to.
      security: []
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/Revocation'
      responses:
        '200':
          description: It has ended, or there was none.
          content: {}
        '400':
          description: The request is refused.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OAuthError'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: OAuth is off, or needs gateway.public_url.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/console/session:
    post:
      operationId: sign_in
      summary: 'Trade a console''s code for a session: a cookie and a proof.'
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConsoleCode'
      responses:
        '200':
          description: Signed in.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConsoleProof'
        '400':
          description: The body is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The code is wrong, used or expired, or the Host or Origin is foreign.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: This address is trying too often.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    get:
      operationId: get_console_session
      summary: Say who is signed in.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The session.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConsoleSession'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: The token is not a console session.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: sign_out
      summary: Sign out, on every replica.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The session.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConsoleSession'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: The token is not a console session.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/approvals:
    get:
      operationId: admin_list_approvals
      summary: List the waiting requests, without their arguments. Those that expire soonest come first.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WaitingApprovals'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/approvals/{request_id}:
    get:
      operationId: admin_read_approval
      summary: Read a waiting request with its arguments.
      security:
      - token:
        - admin
      parameters:
      - name: request_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ApprovalInFull'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No such request waits. It may have been answered, or have expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    post:
      operationId: admin_answer_approval
      summary: Approve or deny a waiting request.
      security:
      - token:
        - admin
      parameters:
      - name: request_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ApprovalDecision'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ApprovalAnswered'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The caller is no owner, the token lacks the scope, or the Host or Origin is foreign.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No such request waits. It may have been answered, or have expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/audit:
    get:
      operationId: admin_read_audit
      summary: List skill calls and operators' actions, newest first.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: Only what this one did.
        required: false
        schema:
          default: ''
          maxLength: 512
          type: string
      - name: skill
        in: query
        description: A part of the name of a skill or an action.
        required: false
        schema:
          default: ''
          maxLength: 128
          type: string
      - name: kind
        in: query
        description: '`admin` is what operators did.'
        required: false
        schema:
          default: all
          enum:
          - all
          - skills
          - admin
          type: string
      - name: reads
        in: query
        description: Whether to include what operators only read.
        required: false
        schema:
          default: true
          type: boolean
      - name: before
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          maxLength: 512
          pattern: '^[0-9]{1,14}:'
          type: string
      - name: limit
        in: query
        description: Limit
        required: false
        schema:
          default: 50
          maximum: 200
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditPage'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/conversations:
    get:
      operationId: admin_list_conversations
      summary: List or search everyone's conversations.
      security:
      - token:
        - admin
      parameters:
      - name: q
        in: query
        description: A turn's id, or words of a name, a title or a message.
        required: false
        schema:
          default: ''
          maxLength: 200
          type: string
      - name: principal
        in: query
        description: Principal
        required: false
        schema:
          default: ''
          maxLength: 600
          type: string
      - name: channel
        in: query
        description: A channel's name, `api` or `hook`.
        required: false
        schema:
          default: ''
          maxLength: 100
          type: string
      - name: cursor
        in: query
        description: The last page's `next`.
        required: false
        schema:
          maxLength: 4000
          pattern: ^[0-9]{1,15} [!-~]+$
          type: string
      - name: limit
        in: query
        description: Limit
        required: false
        schema:
          default: 30
          maximum: 100
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConversationList'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/conversation:
    get:
      operationId: admin_read_conversation
      summary: Read a conversation's last turns, each with its verdict and timeline.
      security:
      - token:
        - admin
      parameters:
      - name: id
        in: query
        description: From the list.
        required: true
        schema:
          maxLength: 4000
          type: string
      - name: session
        in: query
        description: By default the one that it is in.
        required: false
        schema:
          maxLength: 20
          type: string
      - name: principal
        in: query
        description: That session's.
        required: false
        schema:
          maxLength: 600
          type: string
      - name: before
        in: query
        description: The last page's `earlier`.
        required: false
        schema:
          maximum: 1000000000
          minimum: 0
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConversationPage'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: It is unknown, expired or erased.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/turns/{turn_id}:
    get:
      operationId: admin_read_turn
      summary: Read the verdict and the timeline of a turn, a delivery or any other job.
      security:
      - token:
        - admin
      parameters:
      - name: turn_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TimedTurn'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No turn has that id, or it has expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/chat:
    get:
      operationId: admin_read_own_chat
      summary: Read the latest turns of one of your own sessions, with those that have not ended.
      security:
      - token:
        - admin
      parameters:
      - name: session
        in: query
        description: The session's name.
        required: true
        schema:
          maxLength: 128
          minLength: 1
          type: string
      - name: before
        in: query
        description: '`earlier`, from the page before.'
        required: false
        schema:
          maximum: 1000000000
          minimum: 0
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnChat'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/markdown:
    post:
      operationId: admin_parse_markdown
      summary: Parse Markdown into elements that are safe to show. Nothing is stored.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MarkdownAsked'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MarkdownParsed'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 585 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/overview:
    get:
      operationId: admin_read_overview
      summary: Replicas, channels, providers, the queue, what needs attention, and the recent activity.
      security:
      - token:
        - admin
      parameters:
      - name: span
        in: query
        description: How far back the series go.
        required: false
        schema:
          enum:
          - hour
          - day
          - week
          title: Span
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Overview'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/dead-letters:
    get:
      operationId: admin_list_dead_letters
      summary: List failed turns and deliveries, each with its cause and the next step.
      security:
      - token:
        - admin
      parameters:
      - name: limit
        in: query
        description: Limit
        required: false
        schema:
          default: 50
          maximum: 1000
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeadLetterList'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/dead-letters/{job_id}/retry:
    post:
      operationId: admin_retry_dead_letter
      summary: Queue a dead letter again, with its journal.
      security:
      - token:
        - admin
      parameters:
      - name: job_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No dead letter has that id.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/dead-letters/{job_id}:
    delete:
      operationId: admin_drop_dead_letter
      summary: Take a dead letter off the list.
      security:
      - token:
        - admin
      parameters:
      - name: job_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No dead letter has that id.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/schedules:
    get:
      operationId: admin_list_schedules
      summary: List schedules, with their next and last runs.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: Only this principal's.
        required: false
        schema:
          maxLength: 512
          type: string
      - name: limit
        in: query
        description: How many at most.
        required: false
        schema:
          default: 50
          maximum: 500
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EveryonesSchedules'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/schedules/{schedule_id}:
    get:
      operationId: admin_read_schedule
      summary: Look at a schedule and its past runs.
      security:
      - token:
        - admin
      parameters:
      - name: schedule_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WordedScheduleWithHistory'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no schedule with that id.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: admin_delete_schedule
      summary: Remove a schedule with its history, and stop its runs.
      security:
      - token:
        - admin
      parameters:
      - name: schedule_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no schedule with that id.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/schedules/{schedule_id}/pause:
    post:
      operationId: admin_pause_schedule
      summary: Start no more runs. One that has begun goes on.
      security:
      - token:
        - admin
      parameters:
      - name: schedule_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no schedule with that id.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Other changes kept coming in between.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/schedules/{schedule_id}/resume:
    post:
      operationId: admin_resume_schedule
      summary: Go on from now. Runs that fell in the pause are not made up.
      security:
      - token:
        - admin
      parameters:
      - name: schedule_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no schedule with that id.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Other changes kept coming in between.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/schedules/{schedule_id}/run:
    post:
      operationId: admin_run_schedule
      summary: Run a schedule now, even a paused one.
      security:
      - token:
        - admin
      parameters:
      - name: schedule_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StartedRun'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no schedule with that id.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: An earlier run has yet to end.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/workflows:
    get:
      operationId: admin_list_workflows
      summary: List the workflows.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ShelvedWorkflows'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/workflows/{name}:
    get:
      operationId: admin_read_workflow
      summary: Look at a workflow's graph and file.
      security:
      - token:
        - admin
      parameters:
      - name: name
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WorkflowInFull'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No workflow has that name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/workflows/{name}/runs:
    post:
      operationId: admin_start_workflow_run
      summary: Start a run.
      security:
      - token:
        - admin
      parameters:
      - name: name
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RunOrder'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OrderedRun'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: The principal is unknown, or has no such workflow.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 2048 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many of its runs have yet to end.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/runs:
    get:
      operationId: admin_list_workflow_runs
      summary: List runs of workflows.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: Only this principal's.
        required: false
        schema:
          maxLength: 512
          type: string
      - name: limit
        in: query
        description: How many at most.
        required: false
        schema:
          default: 50
          maximum: 500
          minimum: 1
          type: integer
      - name: workflow
        in: query
        description: Only the runs of this workflow.
        required: false
        schema:
          default: ''
          maxLength: 64
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EveryonesRuns'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/runs/{run_id}:
    get:
      operationId: admin_read_workflow_run
      summary: Look at a run, with its steps and the graph that it follows.
      security:
      - token:
        - admin
      parameters:
      - name: run_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OutlinedRun'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no run with that id. It may have expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/runs/{run_id}/cancel:
    post:
      operationId: admin_cancel_workflow_run
      summary: Cancel a run. What its steps have done stays done.
      security:
      - token:
        - admin
      parameters:
      - name: run_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no run with that id. It may have expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It is done or has failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/goals:
    get:
      operationId: admin_list_goals
      summary: List goals.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: Only this principal's.
        required: false
        schema:
          maxLength: 512
          type: string
      - name: limit
        in: query
        description: How many at most.
        required: false
        schema:
          default: 50
          maximum: 500
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EveryonesGoals'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    post:
      operationId: admin_start_goal
      summary: Set a goal, with a principal's rights and budget.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewGoal'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnedGoalDetail'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Goals are turned off.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: The principal is unknown.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It has too many active goals.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/goals/{goal_id}:
    get:
      operationId: admin_read_goal
      summary: 'Look at a goal: its plans, steps, verdicts and spending.'
      security:
      - token:
        - admin
      parameters:
      - name: goal_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnedGoalDetail'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no goal with that id. It may have expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/goals/{goal_id}/messages:
    post:
      operationId: admin_tell_goal
      summary: Answer a goal's question, or change its course.
      security:
      - token:
        - admin
      parameters:
      - name: goal_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WordsForGoal'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnedGoalDetail'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no goal with that id. It may have expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It has ended, or takes no more messages.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/goals/{goal_id}/stop:
    post:
      operationId: admin_stop_goal
      summary: Stop a goal. One that has ended stays as it is.
      security:
      - token:
        - admin
      parameters:
      - name: goal_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: From its list.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnedGoalDetail'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no goal with that id. It may have expired.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/principals/holdings:
    get:
      operationId: admin_count_holdings
      summary: Count what erasing a principal would remove.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: A principal's name.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HeldOfPerson'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Nothing is held under that name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It is the caller, or the store is too large for this to be done in a request.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/principals/erase:
    post:
      operationId: admin_erase_principal
      summary: End a principal's access and remove its data, with that of the chats linked to it.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ErasureAsked'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HeldOfPerson'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Nothing is held under that name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It is the caller, or the store is too large for this to be done in a request.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/knowledge:
    get:
      operationId: admin_list_knowledge
      summary: List documents, the last added first.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: A principal or a group. Left out, the shared knowledge.
        required: false
        schema:
          maxLength: 512
          minLength: 1
          type: string
      - name: first
        in: query
        description: 'How many to skip: a page''s `next`.'
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          type: integer
      - name: limit
        in: query
        description: The most on a page.
        required: false
        schema:
          default: 50
          maximum: 100
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KnowledgePage'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    post:
      operationId: admin_add_knowledge
      summary: Add a document, or replace one. The earlier version stays until the new one is stored whole.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KnowledgeDraft'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KnowledgeAdded'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: The name is taken, or the knowledge is full.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 27370 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/knowledge/{document_id}:
    delete:
      operationId: admin_delete_knowledge
      summary: Remove a document.
      security:
      - token:
        - admin
      parameters:
      - name: document_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: A principal or a group. Left out, the shared knowledge.
        required: false
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That knowledge has no such document.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    get:
      operationId: admin_read_knowledge
      summary: Read a document's passages, in order.
      security:
      - token:
        - admin
      parameters:
      - name: document_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: A principal or a group. Left out, the shared knowledge.
        required: false
        schema:
          maxLength: 512
          minLength: 1
          type: string
      - name: first
        in: query
        description: 'How many to skip: a page''s `next`.'
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          type: integer
      - name: limit
        in: query
        description: The most on a page.
        required: false
        schema:
          default: 50
          maximum: 100
          minimum: 1
          type: integer
      - name: passage
        in: query
        description: A passage's id to begin at, if it is there.
        required: false
        schema:
          maxLength: 64
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KnowledgeText'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That knowledge has no such document.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/knowledge-search:
    get:
      operationId: admin_search_knowledge
      summary: Find passages, best first.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: A principal or a group. Left out, the shared knowledge.
        required: false
        schema:
          maxLength: 512
          minLength: 1
          type: string
      - name: q
        in: query
        description: Words to search for.
        required: true
        schema:
          maxLength: 1000
          minLength: 1
          type: string
      - name: limit
        in: query
        description: The most passages.
        required: false
        schema:
          default: 20
          maximum: 100
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KnowledgeHits'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/knowledge/{document_id}/passage:
    put:
      operationId: admin_edit_passage
      summary: Reword a passage and index it again, unless it has changed since it was read.
      security:
      - token:
        - admin
      parameters:
      - name: document_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PassageDraft'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KnowledgePassage'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That knowledge has no such document.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: The passage has changed meanwhile, or the knowledge is full.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: admin_delete_passage
      summary: Remove a passage, unless it has changed since it was read.
      security:
      - token:
        - admin
      parameters:
      - name: document_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: A principal or a group. Left out, the shared knowledge.
        required: false
        schema:
          maxLength: 512
          minLength: 1
          type: string
      - name: place
        in: query
        description: The passage's `place`, as it was read.
        required: true
        schema:
          maximum: 1000000000
          minimum: 0
          type: integer
      - name: passage
        in: query
        description: Its `id`, as it was read.
        required: true
        schema:
          maxLength: 64
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That knowledge has no such document.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: The passage has changed meanwhile, or the knowledge is full.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/notes:
    get:
      operationId: admin_list_notes
      summary: List a principal's notes, newest first, or search them.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: A principal or a group.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      - name: q
        in: query
        description: Words to search for. The best matches are one page.
        required: false
        schema:
          maxLength: 1000
          minLength: 1
          type: string
      - name: cursor
        in: query
        description: A page's `next`.
        required: false
        schema:
          pattern: ^[0-9]{1,15}-[0-9]{1,15}$
          type: string
      - name: limit
        in: query
        description: The most notes on a page.
        required: false
        schema:
          default: 50
          maximum: 100
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NotesPage'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    post:
      operationId: admin_add_note
      summary: Save a note. It replaces one that says the same.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoteDraft'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SavedNote'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: The principal's memory is full.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/notes/{note_id}:
    put:
      operationId: admin_edit_note
      summary: Reword a note and index it again, in one step.
      security:
      - token:
        - admin
      parameters:
      - name: note_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoteDraft'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SavedNote'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no such note.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    delete:
      operationId: admin_delete_note
      summary: Erase a note.
      security:
      - token:
        - admin
      parameters:
      - name: note_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      - name: principal
        in: query
        description: A principal or a group.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: That principal has no such note.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/pairing/requests:
    get:
      operationId: admin_list_pairing_requests
      summary: List the strangers who wait for approval, newest first.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PairingRequests'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/pairing/requests/{code}/approve:
    post:
      operationId: admin_approve_stranger
      summary: 'Let a stranger talk to the agent: as a member, or as a principal.'
      security:
      - token:
        - admin
      parameters:
      - name: code
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StrangerTerms'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StrangerAdmitted'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No open request has that code.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: That principal has another role.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/pairing/requests/{code}/deny:
    post:
      operationId: admin_deny_stranger
      summary: Turn a stranger down. They are told nothing, and cannot ask again for up to an hour.
      security:
      - token:
        - admin
      parameters:
      - name: code
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No open request has that code.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/pairing/codes:
    post:
      operationId: admin_make_pairing_code
      summary: Make a six-digit code, which a device trades for a token at POST /pair.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GrantAsked'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeviceCode'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It would take away the caller's own access.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/pairing/identities:
    delete:
      operationId: admin_revoke_identity
      summary: Take away a chat identity's approval and its link. What the config lists stays.
      security:
      - token:
        - admin
      parameters:
      - name: identity
        in: query
        description: Such as telegram:1001.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No approved or linked identity has that name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/persona:
    get:
      operationId: admin_read_persona
      summary: Read the shared documents and a principal's own. One that does not exist is empty.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: Whose USER.md and HEARTBEAT.md. A group has neither.
        required: false
        schema:
          default: owner
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PersonaDocuments'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    put:
      operationId: admin_save_persona
      summary: Store a document for every replica, with the checks of `laneway workspace push`.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PersonaDraft'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PersonaSaved'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: The document has changed since it was read.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 250 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/principals/names:
    get:
      operationId: admin_find_principals
      summary: Find principals by a part of their name.
      security:
      - token:
        - admin
      parameters:
      - name: search
        in: query
        description: A part of the name.
        required: false
        schema:
          default: ''
          maxLength: 512
          type: string
      - name: offset
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          type: integer
      - name: limit
        in: query
        description: Limit
        required: false
        schema:
          default: 50
          maximum: 200
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrincipalNames'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/principals:
    get:
      operationId: admin_list_principals
      summary: List principals with their numbers of tokens and this month's spend.
      security:
      - token:
        - admin
      parameters:
      - name: search
        in: query
        description: A part of the name.
        required: false
        schema:
          default: ''
          maxLength: 512
          type: string
      - name: offset
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          default: 0
          maximum: 1000000000
          minimum: 0
          type: integer
      - name: limit
        in: query
        description: Limit
        required: false
        schema:
          default: 50
          maximum: 200
          minimum: 1
          type: integer
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrincipalRows'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/principals/detail:
    get:
      operationId: admin_read_principal
      summary: Read one principal's role, tokens, linked chats and spend.
      security:
      - token:
        - admin
      parameters:
      - name: principal
        in: query
        description: A principal's name.
        required: true
        schema:
          maxLength: 512
          minLength: 1
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrincipalDetail'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/settings:
    get:
      operationId: admin_list_settings
      summary: List every setting as this replica has it, with where it comes from.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SettingsInForce'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
    post:
      operationId: admin_change_settings
      summary: Set and unset live settings, all or none.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SettingsToChange'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SettingsChanged'
        '400':
          description: 'The request is not valid. With the code invalid_setting, each line is `KEY: fault`.'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Another change came first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/settings/history:
    get:
      operationId: admin_list_settings_changes
      summary: List the last 100 changes, newest first.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SettingsHistory'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/settings/revert:
    post:
      operationId: admin_revert_settings
      summary: Undo one change.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SettingsToRevert'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SettingsChanged'
        '400':
          description: 'The request is not valid. With the code invalid_setting, each line is `KEY: fault`.'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: The history has no such change.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Another change came first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/settings/replicas:
    get:
      operationId: admin_list_settings_of_replicas
      summary: Show which version each replica has in force.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SettingsSpread'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/skills:
    get:
      operationId: admin_list_skills
      summary: List the skills with their policy and breakers, the instruction skills and the remote MCP servers.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SkillSurvey'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/skills/{skill}/breaker:
    delete:
      operationId: admin_reset_breaker
      summary: Close a skill's breaker on every replica, and forget its failures.
      security:
      - token:
        - admin
      parameters:
      - name: skill
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No skill has that name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/tokens:
    post:
      operationId: admin_create_token
      summary: Make a token, and its principal if that is new.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GrantAsked'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenMade'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It would take away the caller's own access.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/tokens/{token_id}:
    delete:
      operationId: admin_revoke_token
      summary: Revoke a token, an OAuth grant or a console session on every replica.
      security:
      - token:
        - admin
      parameters:
      - name: token_id
        in: path
        description: From its list.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenRevoked'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No token has that id.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It would take away the caller's own access.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/principals/role:
    put:
      operationId: admin_set_role
      summary: Change the role of a principal, for all its tokens and linked chats.
      security:
      - token:
        - admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RoleAsked'
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Done'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: No principal with a role has that name.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '408':
          description: The request did not arrive in time.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: It would take away the caller's own access.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: The body is over 64 KiB.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
  /v1/admin/waiting:
    get:
      operationId: admin_count_waiting
      summary: Count the approvals, pairing requests and dead letters.
      security:
      - token:
        - admin
      responses:
        '200':
          description: The result.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WaitingCounts'
        '400':
          description: The request is not valid.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: The token or the secret is missing or wrong.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: The Host or Origin is foreign, or the token lacks the scope.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many requests without a valid token came from this address.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
        '503':
          description: Redis is away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
components:
  schemas:
    Accepted:
      properties:
        id:
          title: Id
          type: string
        status:
          $ref: '#/components/schemas/Status'
        idempotent:
          anyOf:
          - const: true
            type: boolean
          - type: 'null'
          default: null
          title: Idempotent
      required:
      - id
      - status
      title: Accepted
      type: object
    Activity:
      properties:
        since:
          title: Since
          type: string
        turns:
          description: Messages whose turn ended, well or not.
          title: Turns
          type: integer
        failed_turns:
          title: Failed Turns
          type: integer
        other_failures:
          description: Deliveries and background work that became dead letters.
          title: Other Failures
          type: integer
        p50_ms:
          anyOf:
          - type: integer
          - type: 'null'
          description: From acceptance to the answer, of turns that were never parked.
          title: P50 Ms
        p95_ms:
          anyOf:
          - type: integer
          - type: 'null'
          title: P95 Ms
        cost_usd:
          description: Of all model calls whose price is known.
          title: Cost Usd
          type: number
        unpriced_calls:
          title: Unpriced Calls
          type: integer
      required:
      - since
      - turns
      - failed_turns
      - other_failures
      - p50_ms
      - p95_ms
      - cost_usd
      - unpriced_calls
      title: Activity
      type: object
    ActivitySeries:
      properties:
        span:
          $ref: '#/components/schemas/Span'
        step_secs:
          title: Step Secs
          type: integer
        total:
          $ref: '#/components/schemas/Activity'
        points:
          description: Oldest first. The last is still filling.
          items:
            $ref: '#/components/schemas/Activity'
          title: Points
          type: array
      required:
      - span
      - step_secs
      - total
      - points
      title: ActivitySeries
      type: object
    AgentChoice:
      properties:
        name:
          title: Name
          type: string
        description:
          title: Description
          type: string
      required:
      - name
      - description
      title: AgentChoice
      type: object
    AgentList:
      properties:
        object:
          const: list
          default: list
          title: Object
          type: string
        data:
          items:
            $ref: '#/components/schemas/ListedAgent'
          title: Data
          type: array
      required:
      - data
      title: AgentList
      type: object
    AnswerUsage:
      properties:
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Agent
        model:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Model
        input_tokens:
          default: 0
          title: Input Tokens
          type: integer
        output_tokens:
          default: 0
          title: Output Tokens
          type: integer
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Cost Usd
        truncated:
          default: false
          title: Truncated
          type: boolean
      title: AnswerUsage
      type: object
    Approval:
      properties:
        request_id:
          title: Request Id
          type: string
        turn_id:
          title: Turn Id
          type: string
        principal:
          title: Principal
          type: string
        tool:
          title: Tool
          type: string
        arguments_summary:
          title: Arguments Summary
          type: string
        timeout_secs:
          description: What is left until it is denied.
          title: Timeout Secs
          type: integer
      required:
      - request_id
      - turn_id
      - principal
      - tool
      - arguments_summary
      - timeout_secs
      title: Approval
      type: object
    ApprovalAnswered:
      properties:
        message:
          title: Message
          type: string
      required:
      - message
      title: ApprovalAnswered
      type: object
    ApprovalArgument:
      properties:
        name:
          title: Name
          type: string
        text:
          description: Uncut. Invisible and direction-changing characters are written as escapes.
          title: Text
          type: string
      required:
      - name
      - text
      title: ApprovalArgument
      type: object
    ApprovalDecision:
      additionalProperties: false
      properties:
        decision:
          $ref: '#/components/schemas/Decision'
      required:
      - decision
      title: ApprovalDecision
      type: object
    ApprovalInFull:
      properties:
        request:
          $ref: '#/components/schemas/WaitingApproval'
        arguments:
          items:
            $ref: '#/components/schemas/ApprovalArgument'
          title: Arguments
          type: array
      required:
      - request
      - arguments
      title: ApprovalInFull
      type: object
    Approvals:
      properties:
        approvals:
          items:
            $ref: '#/components/schemas/Approval'
          title: Approvals
          type: array
      required:
      - approvals
      title: Approvals
      type: object
    AuditPage:
      properties:
        entries:
          items:
            $ref: '#/components/schemas/AuditRow'
          title: Entries
          type: array
        next:
          anyOf:
          - type: string
          - type: 'null'
          description: A filtered page can be short or empty, and still have one.
          title: Next
      required:
      - entries
      - next
      title: AuditPage
      type: object
    AuditRow:
      properties:
        at:
          title: At
          type: string
        principal:
          title: Principal
          type: string
        skill:
          description: An operator's action begins with `admin.`.
          title: Skill
          type: string
        decision:
          title: Decision
          type: string
        decided_by:
          anyOf:
          - type: string
          - type: 'null'
          title: Decided By
        outcome:
          title: Outcome
          type: string
        duration_ms:
          anyOf:
          - type: integer
          - type: 'null'
          title: Duration Ms
        conversation:
          anyOf:
          - type: string
          - type: 'null'
          title: Conversation
        call_id:
          title: Call Id
          type: string
        arguments:
          title: Arguments
          type: string
      required:
      - at
      - principal
      - skill
      - decision
      - decided_by
      - outcome
      - duration_ms
      - conversation
      - call_id
      - arguments
      title: AuditRow
      type: object
    ChannelStanding:
      properties:
        name:
          title: Name
          type: string
        kind:
          title: Kind
          type: string
        status:
          enum:
          - starting
          - ok
          - down
          title: Status
          type: string
        replica:
          anyOf:
          - type: string
          - type: 'null'
          title: Replica
        restarts:
          title: Restarts
          type: integer
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
        bad_signature_secs_ago:
          anyOf:
          - type: integer
          - type: 'null'
          title: Bad Signature Secs Ago
        send_failed_secs_ago:
          anyOf:
          - type: integer
          - type: 'null'
          title: Send Failed Secs Ago
        send_error:
          anyOf:
          - type: string
          - type: 'null'
          title: Send Error
      required:
      - name
      - kind
      - status
      - replica
      - restarts
      - error
      - bad_signature_secs_ago
      - send_failed_secs_ago
      - send_error
      title: ChannelStanding
      type: object
    ChatMessage:
      properties:
        role:
          enum:
          - system
          - developer
          - user
          - assistant
          - tool
          - function
          title: Role
          type: string
        content:
          anyOf:
          - type: string
          - items:
              $ref: '#/components/schemas/Part'
            type: array
          - type: 'null'
          default: null
          title: Content
        refusal:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Refusal
        tool_calls:
          anyOf:
          - items:
              $ref: '#/components/schemas/ToolCall'
            type: array
          - type: 'null'
          default: null
          title: Tool Calls
        function_call:
          anyOf:
          - $ref: '#/components/schemas/Function'
          - type: 'null'
          default: null
        tool_call_id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Tool Call Id
      required:
      - role
      title: ChatMessage
      type: object
    Choice:
      properties:
        index:
          const: 0
          title: Index
          type: integer
        message:
          $ref: '#/components/schemas/Said'
        logprobs:
          title: Logprobs
          type: 'null'
        finish_reason:
          enum:
          - stop
          - length
          title: Finish Reason
          type: string
      required:
      - index
      - message
      - logprobs
      - finish_reason
      title: Choice
      type: object
    ClientMetadata:
      description: Other fields are ignored.
      properties:
        client_name:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Client Name
        redirect_uris:
          items:
            type: string
          maxItems: 20
          minItems: 1
          title: Redirect Uris
          type: array
      required:
      - redirect_uris
      title: ClientMetadata
      type: object
    Completion:
      properties:
        id:
          description: '`chatcmpl-` and the turn''s id.'
          title: Id
          type: string
        object:
          const: chat.completion
          title: Object
          type: string
        created:
          title: Created
          type: integer
        model:
          description: The agent that answered.
          title: Model
          type: string
        choices:
          items:
            $ref: '#/components/schemas/Choice'
          title: Choices
          type: array
        usage:
          $ref: '#/components/schemas/CompletionUsage'
          description: Of all the turn's steps.
      required:
      - id
      - object
      - created
      - model
      - choices
      - usage
      title: Completion
      type: object
    CompletionRequest:
      properties:
        model:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: An agent, or `auto` for routing.
          examples:
          - default
          title: Model
        messages:
          examples:
          - - content: Hello
              role: user
          items:
            $ref: '#/components/schemas/ChatMessage'
          minItems: 1
          title: Messages
          type: array
        session:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: With one, only the last message is taken.
          title: Session
        stream:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          title: Stream
        stream_options:
          anyOf:
          - $ref: '#/components/schemas/StreamOptions'
          - type: 'null'
          default: null
        response_format:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: It is asked for, and not enforced.
          title: Response Format
        n:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: Only 1.
          title: N
        tool_choice:
          anyOf:
          - type: string
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: Only `auto` or `none`.
          title: Tool Choice
        function_call:
          anyOf:
          - type: string
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          description: Only `auto` or `none`.
          title: Function Call
        logprobs:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: Only false.
          title: Logprobs
        modalities:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          default: null
          description: Only `text`.
          title: Modalities
      required:
      - messages
      title: CompletionRequest
      type: object
    CompletionUsage:
      properties:
        prompt_tokens:
          title: Prompt Tokens
          type: integer
        completion_tokens:
          title: Completion Tokens
          type: integer
        total_tokens:
          title: Total Tokens
          type: integer
        prompt_tokens_details:
          $ref: '#/components/schemas/PromptDetails'
      required:
      - prompt_tokens
      - completion_tokens
      - total_tokens
      - prompt_tokens_details
      title: CompletionUsage
      type: object
    Component:
      properties:
        status:
          enum:
          - ok
          - starting
          - down
          - not_configured
          title: Status
          type: string
        error:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Why a channel, an MCP server or the embedder is down.
          title: Error
      required:
      - status
      title: Component
      type: object
    Concern:
      properties:
        code:
          description: A stable word, such as no_worker or dead_letters.
          title: Code
          type: string
        severity:
          description: A fault leaves messages unanswered.
          enum:
          - fault
          - warning
          - waiting
          title: Severity
          type: string
        message:
          title: Message
          type: string
        command:
          description: Where to begin, in a terminal.
          title: Command
          type: string
      required:
      - code
      - severity
      - message
      - command
      title: Concern
      type: object
    ConsentForm:
      properties:
        decision:
          enum:
          - allow
          - deny
          title: Decision
          type: string
        code:
          default: ''
          description: From `laneway pair --for oauth`.
          title: Code
          type: string
      required:
      - decision
      title: ConsentForm
      type: object
    ConsoleCode:
      properties:
        code:
          description: From `laneway console` or `laneway pair --for console`.
          title: Code
          type: string
      required:
      - code
      title: ConsoleCode
      type: object
    ConsoleProof:
      properties:
        proof:
          description: The bearer token, which works only together with the cookie.
          title: Proof
          type: string
        expires_in:
          title: Expires In
          type: integer
      required:
      - proof
      - expires_in
      title: ConsoleProof
      type: object
    ConsoleSession:
      properties:
        principal:
          title: Principal
          type: string
        role:
          $ref: '#/components/schemas/Role'
        token_id:
          title: Token Id
          type: string
      required:
      - principal
      - role
      - token_id
      title: ConsoleSession
      type: object
    ConversationList:
      properties:
        conversations:
          description: The last used come first.
          items:
            $ref: '#/components/schemas/ConversationRow'
          title: Conversations
          type: array
        in_messages:
          description: Others, by the index of messages.
          items:
            $ref: '#/components/schemas/ConversationRow'
          title: In Messages
          type: array
        next:
          anyOf:
          - type: string
          - type: 'null'
          description: A search that has looked at 2,000 may have one with no results.
          title: Next
        incomplete:
          description: Those from before an upgrade are still being listed.
          title: Incomplete
          type: boolean
      required:
      - conversations
      - in_messages
      - next
      - incomplete
      title: ConversationList
      type: object
    ConversationPage:
      properties:
        conversation:
          $ref: '#/components/schemas/ConversationRow'
        sessions:
          items:
            $ref: '#/components/schemas/ConversationSession'
          title: Sessions
          type: array
        session:
          anyOf:
          - type: string
          - type: 'null'
          title: Session
        turns:
          description: The oldest come first.
          items:
            $ref: '#/components/schemas/TimedTurn'
          title: Turns
          type: array
        earlier:
          anyOf:
          - type: integer
          - type: 'null'
          description: The `before` of the turns that precede these.
          title: Earlier
      required:
      - conversation
      - sessions
      - session
      - turns
      - earlier
      title: ConversationPage
      type: object
    ConversationRow:
      properties:
        id:
          title: Id
          type: string
        principal:
          title: Principal
          type: string
        channel:
          title: Channel
          type: string
        place:
          title: Place
          type: string
        title:
          title: Title
          type: string
        excerpt:
          title: Excerpt
          type: string
        session:
          anyOf:
          - type: string
          - type: 'null'
          title: Session
        turn:
          anyOf:
          - type: string
          - type: 'null'
          description: The one that is being worked on, or else the last.
          title: Turn
        used_at:
          anyOf:
          - type: string
          - type: 'null'
          title: Used At
        verdict:
          anyOf:
          - $ref: '#/components/schemas/TurnVerdict'
          - type: 'null'
      required:
      - id
      - principal
      - channel
      - place
      - title
      - excerpt
      - session
      - turn
      - used_at
      - verdict
      title: ConversationRow
      type: object
    ConversationSession:
      properties:
        id:
          title: Id
          type: string
        principal:
          title: Principal
          type: string
        title:
          title: Title
          type: string
        begun_at:
          title: Begun At
          type: string
      required:
      - id
      - principal
      - title
      - begun_at
      title: ConversationSession
      type: object
    CoolingKey:
      properties:
        key:
          description: Its place among the provider's keys, from 1.
          title: Key
          type: integer
        failure:
          title: Failure
          type: string
        secs:
          title: Secs
          type: integer
      required:
      - key
      - failure
      - secs
      title: CoolingKey
      type: object
    DeadLetter:
      properties:
        id:
          title: Id
          type: string
        kind:
          title: Kind
          type: string
        principal:
          title: Principal
          type: string
        lane:
          title: Lane
          type: string
        failed_at:
          title: Failed At
          type: string
        code:
          title: Code
          type: string
        cause:
          description: In full, as the provider or the platform gave it.
          title: Cause
          type: string
        text:
          description: The beginning of the message or the reply.
          title: Text
          type: string
        verdict:
          $ref: '#/components/schemas/TurnVerdict'
      required:
      - id
      - kind
      - principal
      - lane
      - failed_at
      - code
      - cause
      - text
      - verdict
      title: DeadLetter
      type: object
    DeadLetterList:
      properties:
        dead_letters:
          description: The newest come first.
          items:
            $ref: '#/components/schemas/DeadLetter'
          title: Dead Letters
          type: array
        more:
          title: More
          type: boolean
      required:
      - dead_letters
      - more
      title: DeadLetterList
      type: object
    Decision:
      enum:
      - approve
      - deny
      - always
      title: Decision
      type: string
    Deleted:
      properties:
        id:
          title: Id
          type: string
        deleted:
          title: Deleted
          type: boolean
      required:
      - id
      - deleted
      title: Deleted
      type: object
    DeviceCode:
      properties:
        code:
          title: Code
          type: string
        expires_in:
          title: Expires In
          type: integer
      required:
      - code
      - expires_in
      title: DeviceCode
      type: object
    Done:
      properties:
        done:
          const: true
          default: true
          title: Done
          type: boolean
      title: Done
      type: object
    EndedTurn:
      properties:
        id:
          title: Id
          type: string
        at:
          title: At
          type: string
        status:
          enum:
          - done
          - failed
          - cancelled
          title: Status
          type: string
        messages:
          items:
            $ref: '#/components/schemas/SessionMessage'
          title: Messages
          type: array
        error:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Error
        approvals:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          default: null
          description: Each has call_id, skill, verdict and by.
          title: Approvals
        summary:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Summary
        usage:
          anyOf:
          - $ref: '#/components/schemas/AnswerUsage'
          - type: 'null'
          description: Known for as long as the turn itself can be read.
      required:
      - id
      - at
      - status
      - messages
      - usage
      title: EndedTurn
      type: object
    ErasureAsked:
      additionalProperties: false
      properties:
        principal:
          description: A principal's name.
          maxLength: 512
          minLength: 1
          title: Principal
          type: string
        confirm:
          description: The name again.
          maxLength: 512
          title: Confirm
          type: string
      required:
      - principal
      - confirm
      title: ErasureAsked
      type: object
    Error:
      properties:
        error:
          description: A sentence that names the cause.
          title: Error
          type: string
        code:
          description: A stable word.
          title: Code
          type: string
        retry_after:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: Seconds; with 429 and 503.
          title: Retry After
        id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The turn's id, if the message was accepted.
          title: Id
      required:
      - error
      - code
      title: Error
      type: object
    EveryonesGoals:
      properties:
        more:
          description: A higher `limit`, or a `principal`, may show more.
          title: More
          type: boolean
        goals:
          items:
            $ref: '#/components/schemas/OwnedGoal'
          title: Goals
          type: array
      required:
      - more
      - goals
      title: EveryonesGoals
      type: object
    EveryonesRuns:
      properties:
        more:
          description: A higher `limit`, or a `principal`, may show more.
          title: More
          type: boolean
        runs:
          items:
            $ref: '#/components/schemas/OwnedRun'
          title: Runs
          type: array
      required:
      - more
      - runs
      title: EveryonesRuns
      type: object
    EveryonesSchedules:
      properties:
        more:
          description: A higher `limit`, or a `principal`, may show more.
          title: More
          type: boolean
        schedules:
          items:
            $ref: '#/components/schemas/WordedSchedule'
          title: Schedules
          type: array
      required:
      - more
      - schedules
      title: EveryonesSchedules
      type: object
    Fault:
      properties:
        message:
          title: Message
          type: string
        type:
          title: Type
          type: string
        param:
          title: Param
          type: 'null'
        code:
          title: Code
          type: string
      required:
      - message
      - type
      - param
      - code
      title: Fault
      type: object
    File:
      properties:
        file_data:
          default: ''
          title: File Data
          type: string
        filename:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Filename
      title: File
      type: object
    Found:
      properties:
        results:
          items:
            $ref: '#/components/schemas/Match'
          title: Results
          type: array
      required:
      - results
      title: Found
      type: object
    Function:
      properties:
        name:
          default: ''
          title: Name
          type: string
        arguments:
          anyOf:
          - type: string
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          title: Arguments
      title: Function
      type: object
    GoalDetail:
      properties:
        id:
          title: Id
          type: string
        turn_id:
          description: Its job, as approvals and dead letters name it.
          title: Turn Id
          type: string
        text:
          title: Text
          type: string
        status:
          $ref: '#/components/schemas/GoalStatus'
        steps:
          description: How many have begun.
          title: Steps
          type: integer
        started_at:
          title: Started At
          type: string
        ended_at:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Ended At
        question:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: While it is asking.
          title: Question
        answer_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Answer By
        outcome:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Once it has ended.
          title: Outcome
        limits:
          $ref: '#/components/schemas/Limits'
        spent:
          additionalProperties: true
          title: Spent
          type: object
        trace:
          items:
            $ref: '#/components/schemas/GoalEvent'
          title: Trace
          type: array
      required:
      - id
      - turn_id
      - text
      - status
      - steps
      - started_at
      - limits
      - spent
      - trace
      title: GoalDetail
      type: object
    GoalEvent:
      properties:
        at:
          title: At
          type: string
        kind:
          title: Kind
          type: string
        text:
          title: Text
          type: string
      required:
      - at
      - kind
      - text
      title: GoalEvent
      type: object
    GoalList:
      properties:
        goals:
          items:
            $ref: '#/components/schemas/GoalSummary'
          title: Goals
          type: array
      required:
      - goals
      title: GoalList
      type: object
    GoalMessage:
      additionalProperties: false
      properties:
        text:
          maxLength: 4000
          minLength: 1
          title: Text
          type: string
      required:
      - text
      title: GoalMessage
      type: object
    GoalStatus:
      enum:
      - queued
      - running
      - asking
      - awaiting_approval
      - stopping
      - done
      - stuck
      - limited
      - unanswered
      - stopped
      - failed
      title: GoalStatus
      type: string
    GoalSummary:
      properties:
        id:
          title: Id
          type: string
        turn_id:
          description: Its job, as approvals and dead letters name it.
          title: Turn Id
          type: string
        text:
          title: Text
          type: string
        status:
          $ref: '#/components/schemas/GoalStatus'
        steps:
          description: How many have begun.
          title: Steps
          type: integer
        started_at:
          title: Started At
          type: string
        ended_at:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Ended At
        question:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: While it is asking.
          title: Question
        answer_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Answer By
        outcome:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Once it has ended.
          title: Outcome
      required:
      - id
      - turn_id
      - text
      - status
      - steps
      - started_at
      title: GoalSummary
      type: object
    GrantAsked:
      additionalProperties: false
      properties:
        principal:
          description: A principal's name.
          maxLength: 512
          minLength: 1
          title: Principal
          type: string
        role:
          anyOf:
          - $ref: '#/components/schemas/Role'
          - type: 'null'
          default: null
          description: For all its tokens. Without it a new principal is a member.
        scopes:
          default:
          - chat
          - mcp
          items:
            $ref: '#/components/schemas/Scope'
          maxItems: 3
          minItems: 1
          title: Scopes
          type: array
      required:
      - principal
      title: GrantAsked
      type: object
    Health:
      properties:
        status:
          const: ok
          title: Status
          type: string
        paired:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: Whether any token exists.
          title: Paired
        runtime:
          anyOf:
          - $ref: '#/components/schemas/RuntimeHealth'
          - type: 'null'
          default: null
      required:
      - status
      title: Health
      type: object
    HeldOfPerson:
      properties:
        linked:
          description: The chat identities that go with it.
          items:
            type: string
          title: Linked
          type: array
        counts:
          additionalProperties:
            type: integer
          title: Counts
          type: object
        files_elsewhere:
          description: This replica's host does not have the workspaces.
          title: Files Elsewhere
          type: boolean
      required:
      - linked
      - counts
      - files_elsewhere
      title: HeldOfPerson
      type: object
    HookReceipt:
      properties:
        status:
          enum:
          - accepted
          - duplicate
          - refused
          - skipped
          title: Status
          type: string
        id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The turn's id, unless the event was skipped.
          title: Id
      required:
      - status
      title: HookReceipt
      type: object
    ImageUrl:
      properties:
        url:
          title: Url
          type: string
      required:
      - url
      title: ImageUrl
      type: object
    InstructionSkillRow:
      properties:
        name:
          title: Name
          type: string
        description:
          title: Description
          type: string
        listed:
          description: Whether the model is told of it.
          title: Listed
          type: boolean
        files:
          title: Files
          type: integer
        source:
          title: Source
          type: string
        commit:
          anyOf:
          - type: string
          - type: 'null'
          title: Commit
        installed_at:
          title: Installed At
          type: string
      required:
      - name
      - description
      - listed
      - files
      - source
      - commit
      - installed_at
      title: InstructionSkillRow
      type: object
    IssuedTokens:
      properties:
        access_token:
          title: Access Token
          type: string
        refresh_token:
          title: Refresh Token
          type: string
        expires_in:
          title: Expires In
          type: integer
        token_type:
          default: Bearer
          title: Token Type
          type: string
        scope:
          default: mcp
          title: Scope
          type: string
      required:
      - access_token
      - refresh_token
      - expires_in
      title: IssuedTokens
      type: object
    KnowledgeAdded:
      properties:
        id:
          title: Id
          type: string
        status:
          enum:
          - added
          - updated
          - unchanged
          title: Status
          type: string
        passages:
          title: Passages
          type: integer
      required:
      - id
      - status
      - passages
      title: KnowledgeAdded
      type: object
    KnowledgeDocument:
      properties:
        id:
          title: Id
          type: string
        name:
          title: Name
          type: string
        passages:
          title: Passages
          type: integer
        updated_at:
          anyOf:
          - type: string
          - type: 'null'
          description: Null if its first add was cut short.
          title: Updated At
        edited:
          description: Whether a passage has been changed since it was added.
          title: Edited
          type: boolean
      required:
      - id
      - name
      - passages
      - updated_at
      - edited
      title: KnowledgeDocument
      type: object
    KnowledgeDraft:
      additionalProperties: false
      properties:
        principal:
          anyOf:
          - maxLength: 512
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: A principal or a group. Left out, the shared knowledge.
          title: Principal
        name:
          description: Whoever recalls a passage sees it.
          maxLength: 4096
          minLength: 1
          title: Name
          type: string
        text:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Markdown or text, of up to 2,000,000 characters.
          title: Text
        file:
          anyOf:
          - $ref: '#/components/schemas/KnowledgeFile'
          - type: 'null'
          default: null
          description: Markdown, text, HTML or PDF, in place of `text`.
        replace:
          default: false
          description: Whether it may take the place of a document of that name.
          title: Replace
          type: boolean
      required:
      - name
      title: KnowledgeDraft
      type: object
    KnowledgeFile:
      additionalProperties: false
      properties:
        name:
          description: Its ending tells the format. No file is opened by it.
          maxLength: 1000
          title: Name
          type: string
        base64:
          description: The content, of up to 20 MiB.
          title: Base64
          type: string
      required:
      - name
      - base64
      title: KnowledgeFile
      type: object
    KnowledgeHit:
      properties:
        id:
          title: Id
          type: string
        text:
          title: Text
          type: string
        score:
          title: Score
          type: number
        document_id:
          title: Document Id
          type: string
        document:
          title: Document
          type: string
      required:
      - id
      - text
      - score
      - document_id
      - document
      title: KnowledgeHit
      type: object
    KnowledgeHits:
      properties:
        results:
          items:
            $ref: '#/components/schemas/KnowledgeHit'
          title: Results
          type: array
      required:
      - results
      title: KnowledgeHits
      type: object
    KnowledgePage:
      properties:
        documents:
          items:
            $ref: '#/components/schemas/KnowledgeDocument'
          title: Documents
          type: array
        next:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next
      required:
      - documents
      - next
      title: KnowledgePage
      type: object
    KnowledgePassage:
      properties:
        id:
          title: Id
          type: string
        place:
          title: Place
          type: integer
        text:
          title: Text
          type: string
      required:
      - id
      - place
      - text
      title: KnowledgePassage
      type: object
    KnowledgeText:
      properties:
        document:
          $ref: '#/components/schemas/KnowledgeDocument'
        passages:
          items:
            $ref: '#/components/schemas/KnowledgePassage'
          title: Passages
          type: array
        first:
          title: First
          type: integer
        next:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next
      required:
      - document
      - passages
      - first
      - next
      title: KnowledgeText
      type: object
    KnownPrincipal:
      properties:
        name:
          title: Name
          type: string
        kind:
          description: A `named` one can hold tokens and a role.
          enum:
          - named
          - chat
          - group
          - hook
          title: Kind
          type: string
        role:
          anyOf:
          - $ref: '#/components/schemas/Role'
          - type: 'null'
          description: A group has none, and a hook's is in the config.
        approved:
          description: A chat identity that an owner has let in.
          title: Approved
          type: boolean
        in_config:
          title: In Config
          type: boolean
        linked_to:
          anyOf:
          - type: string
          - type: 'null'
          title: Linked To
        chats:
          description: The chat identities that are linked to it.
          items:
            type: string
          title: Chats
          type: array
      required:
      - name
      - kind
      - role
      - approved
      - in_config
      - linked_to
      - chats
      title: KnownPrincipal
      type: object
    Limits:
      properties:
        max_steps:
          title: Max Steps
          type: integer
        max_model_calls:
          title: Max Model Calls
          type: integer
        max_secs:
          title: Max Secs
          type: number
        max_usd:
          title: Max Usd
          type: number
        max_tokens:
          title: Max Tokens
          type: integer
        allow_unpriced_models:
          title: Allow Unpriced Models
          type: boolean
      required:
      - max_steps
      - max_model_calls
      - max_secs
      - max_usd
      - max_tokens
      - allow_unpriced_models
      title: Limits
      type: object
    ListedAgent:
      properties:
        id:
          title: Id
          type: string
        object:
          const: model
          default: model
          title: Object
          type: string
        created:
          default: 0
          title: Created
          type: integer
        owned_by:
          default: laneway
          title: Owned By
          type: string
        description:
          title: Description
          type: string
      required:
      - id
      - description
      title: ListedAgent
      type: object
    MarkdownAsked:
      additionalProperties: false
      properties:
        text:
          maxLength: 100000
          title: Text
          type: string
      required:
      - text
      title: MarkdownAsked
      type: object
    MarkdownBlock:
      description: It begins at `line`, counted from 0, and no earlier text has a bearing on it.
      properties:
        line:
          title: Line
          type: integer
        element:
          $ref: '#/components/schemas/MarkdownElement'
      required:
      - line
      - element
      title: MarkdownBlock
      type: object
    MarkdownElement:
      description: '`value` is a link''s address, a list''s first number, or a cell''s alignment.'
      properties:
        tag:
          title: Tag
          type: string
        children:
          items:
            anyOf:
            - $ref: '#/components/schemas/MarkdownElement'
            - type: string
          title: Children
          type: array
        value:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Value
      required:
      - tag
      title: MarkdownElement
      type: object
    MarkdownParsed:
      properties:
        blocks:
          items:
            $ref: '#/components/schemas/MarkdownBlock'
          title: Blocks
          type: array
      required:
      - blocks
      title: MarkdownParsed
      type: object
    Match:
      description: A passage of knowledge has a `source`, and a message a `session` and a `role`.
      properties:
        id:
          title: Id
          type: string
        text:
          title: Text
          type: string
        score:
          title: Score
          type: number
        at:
          title: At
          type: string
        source:
          title: Source
          type: string
        session:
          title: Session
          type: string
        role:
          title: Role
          type: string
      required:
      - id
      - text
      - score
      - at
      title: Match
      type: object
    McpServerRow:
      properties:
        name:
          title: Name
          type: string
        status:
          enum:
          - ok
          - starting
          - down
          title: Status
          type: string
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
        notes:
          items:
            type: string
          title: Notes
          type: array
        tools:
          title: Tools
          type: integer
      required:
      - name
      - status
      - error
      - notes
      - tools
      title: McpServerRow
      type: object
    Message:
      description: Inbound enforces what the schemas here state, with the same words on every transport.
      properties:
        message:
          examples:
          - Hello
          pattern: '[^ \t\r\n]'
          title: Message
          type: string
        session:
          anyOf:
          - maxLength: 128
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: Private to the principal; `main` by default. `session_id` serves too.
          title: Session
        agent:
          anyOf:
          - examples:
            - default
            type: string
          - type: 'null'
          default: null
          title: Agent
      required:
      - message
      title: Message
      type: object
    NewGoal:
      additionalProperties: false
      description: A limit that is left out is the operator's, and none may be higher than that.
      properties:
        text:
          maxLength: 4000
          minLength: 1
          title: Text
          type: string
        skills:
          anyOf:
          - items:
              pattern: ^[a-zA-Z0-9_*-]{1,64}$
              type: string
            maxItems: 200
            type: array
          - type: 'null'
          default: null
          description: It may use no others.
          title: Skills
        max_steps:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Max Steps
        max_model_calls:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Max Model Calls
        max_secs:
          anyOf:
          - exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          title: Max Secs
        max_usd:
          anyOf:
          - minimum: 0
            type: number
          - type: 'null'
          default: null
          description: With it, no model of unknown price is called.
          title: Max Usd
        max_tokens:
          anyOf:
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Max Tokens
      required:
      - text
      title: NewGoal
      type: object
    NewNotification:
      additionalProperties: false
      properties:
        text:
          examples:
          - The build is done.
          maxLength: 16000
          pattern: '[^ \t\r\n]'
          title: Text
          type: string
        markdown:
          default: false
          description: Otherwise the text is shown as it is.
          title: Markdown
          type: boolean
      required:
      - text
      title: NewNotification
      type: object
    NewRun:
      additionalProperties: false
      properties:
        input:
          additionalProperties: true
          title: Input
          type: object
        wait_secs:
          default: 0
          description: How long to wait for its end.
          maximum: 300
          minimum: 0
          title: Wait Secs
          type: number
      title: NewRun
      type: object
    NewSchedule:
      additionalProperties: false
      description: It has one of `text`, `task` and `workflow`.
      properties:
        when:
          description: Five-field cron, an interval such as "every 2h", or one time such as "in 2 hours" or ISO
            8601.
          maxLength: 256
          minLength: 1
          title: When
          type: string
        timezone:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          description: 'An IANA name. Default: the principal''s.'
          title: Timezone
        active_hours:
          anyOf:
          - maxLength: 32
            type: string
          - type: 'null'
          default: null
          description: For an interval, as 08:00-22:00.
          title: Active Hours
        text:
          anyOf:
          - maxLength: 8000
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: To send as it is.
          title: Text
        task:
          anyOf:
          - maxLength: 8000
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: For the agent.
          title: Task
        workflow:
          anyOf:
          - maxLength: 64
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: To start, with `input`.
          title: Workflow
        input:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          title: Input
        name:
          anyOf:
          - maxLength: 100
            type: string
          - type: 'null'
          default: null
          title: Name
        to:
          anyOf:
          - maxLength: 256
            type: string
          - type: 'null'
          default: null
          description: 'For owners: CHANNEL:CHAT. Empty unsets it.'
          title: To
        missed:
          anyOf:
          - enum:
            - once
            - skip
            - all
            type: string
          - type: 'null'
          default: null
          title: Missed
        overlap:
          anyOf:
          - enum:
            - skip
            - queue
            - replace
            type: string
          - type: 'null'
          default: null
          title: Overlap
        paused:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          title: Paused
      required:
      - when
      title: NewSchedule
      type: object
    NewTitle:
      properties:
        title:
          maxLength: 200
          minLength: 1
          title: Title
          type: string
      required:
      - title
      title: NewTitle
      type: object
    NewZone:
      additionalProperties: false
      properties:
        timezone:
          description: An IANA name.
          examples:
          - Europe/Berlin
          maxLength: 64
          title: Timezone
          type: string
      required:
      - timezone
      title: NewZone
      type: object
    NoteDraft:
      additionalProperties: false
      properties:
        principal:
          description: A principal or a group.
          maxLength: 512
          minLength: 1
          title: Principal
          type: string
        text:
          description: Up to 8,000 bytes. Secrets are masked.
          title: Text
          type: string
      required:
      - principal
      - text
      title: NoteDraft
      type: object
    NotesPage:
      properties:
        notes:
          items:
            $ref: '#/components/schemas/StoredNote'
          title: Notes
          type: array
        total:
          anyOf:
          - type: integer
          - type: 'null'
          description: All the principal's notes. A search does not count them.
          title: Total
        next:
          anyOf:
          - type: string
          - type: 'null'
          title: Next
      required:
      - notes
      - total
      - next
      title: NotesPage
      type: object
    Notification:
      properties:
        id:
          title: Id
          type: string
        chats:
          description: The principal's chats at this moment.
          items:
            type: string
          title: Chats
          type: array
        held:
          description: It is quiet there now.
          title: Held
          type: boolean
        held_until:
          anyOf:
          - type: string
          - type: 'null'
          description: Null if it is not held, or held until `/dnd clear`.
          title: Held Until
        idempotent:
          anyOf:
          - const: true
            type: boolean
          - type: 'null'
          default: null
          title: Idempotent
      required:
      - id
      - chats
      - held
      - held_until
      title: Notification
      type: object
    OAuthError:
      properties:
        error:
          description: A code of RFC 6749, 7591 or 8707.
          title: Error
          type: string
        error_description:
          title: Error Description
          type: string
      required:
      - error
      - error_description
      title: OAuthError
      type: object
    OpenAIError:
      properties:
        error:
          $ref: '#/components/schemas/Fault'
        retry_after:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: Seconds; when Retry-After is sent.
          title: Retry After
      required:
      - error
      title: OpenAIError
      type: object
    OpenTurn:
      properties:
        id:
          title: Id
          type: string
        message:
          title: Message
          type: string
      required:
      - id
      - message
      title: OpenTurn
      type: object
    OrderedRun:
      properties:
        id:
          title: Id
          type: string
        principal:
          title: Principal
          type: string
      required:
      - id
      - principal
      title: OrderedRun
      type: object
    OutlinedRun:
      properties:
        id:
          title: Id
          type: string
        workflow:
          title: Workflow
          type: string
        version:
          description: Of the definition that it began with.
          title: Version
          type: string
        trigger:
          $ref: '#/components/schemas/Trigger'
        acts_as:
          description: 'Whose data it uses: its starter''s, or a group''s.'
          title: Acts As
          type: string
        status:
          $ref: '#/components/schemas/Status'
        step:
          anyOf:
          - type: string
          - type: 'null'
          description: The one that it is at, or ended at.
          title: Step
        started_at:
          title: Started At
          type: string
        ended_at:
          anyOf:
          - type: string
          - type: 'null'
          title: Ended At
        duration_ms:
          anyOf:
          - type: integer
          - type: 'null'
          title: Duration Ms
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Null where a price is unknown.
          title: Cost Usd
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
        code:
          anyOf:
          - type: string
          - type: 'null'
          title: Code
        principal:
          description: Who started it.
          title: Principal
          type: string
        input:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Input
        output:
          title: Output
        steps:
          description: 'Each pass through a step: its input, result, branch and cost.'
          items:
            additionalProperties: true
            type: object
          title: Steps
          type: array
        outline:
          anyOf:
          - items:
              $ref: '#/components/schemas/OutlinedStep'
            type: array
          - type: 'null'
          description: Null if its definition is no longer known.
          title: Outline
      required:
      - id
      - workflow
      - version
      - trigger
      - acts_as
      - status
      - step
      - started_at
      - ended_at
      - duration_ms
      - cost_usd
      - error
      - code
      - principal
      - input
      - output
      - steps
      - outline
      title: OutlinedRun
      type: object
    OutlinedStep:
      properties:
        name:
          title: Name
          type: string
        kind:
          title: Kind
          type: string
        uses:
          anyOf:
          - type: string
          - type: 'null'
          description: Its skill, agent or tier.
          title: Uses
        asks:
          description: Whether it waits for an owner's approval.
          title: Asks
          type: boolean
        routes:
          additionalProperties:
            type: string
          description: 'By branch: a step''s name, `end` or `fail`.'
          title: Routes
          type: object
      required:
      - name
      - kind
      - uses
      - asks
      - routes
      title: OutlinedStep
      type: object
    Overview:
      properties:
        replicas:
          items:
            $ref: '#/components/schemas/ReplicaStanding'
          title: Replicas
          type: array
        channels:
          items:
            $ref: '#/components/schemas/ChannelStanding'
          title: Channels
          type: array
        providers:
          items:
            $ref: '#/components/schemas/ProviderStanding'
          title: Providers
          type: array
        queue:
          $ref: '#/components/schemas/QueueStanding'
        dead_letters:
          title: Dead Letters
          type: integer
        approvals:
          title: Approvals
          type: integer
        pairing_requests:
          title: Pairing Requests
          type: integer
        attention:
          items:
            $ref: '#/components/schemas/Concern'
          title: Attention
          type: array
        activity:
          $ref: '#/components/schemas/ActivitySeries'
        idle:
          description: No turn has ended for a week, as in a new install.
          title: Idle
          type: boolean
      required:
      - replicas
      - channels
      - providers
      - queue
      - dead_letters
      - approvals
      - pairing_requests
      - attention
      - activity
      - idle
      title: Overview
      type: object
    OwnChat:
      properties:
        agents:
          items:
            $ref: '#/components/schemas/AgentChoice'
          title: Agents
          type: array
        last_seq:
          description: Whatever this answer lacks is in the frames after it.
          title: Last Seq
          type: integer
        ended:
          items:
            $ref: '#/components/schemas/EndedTurn'
          title: Ended
          type: array
        open:
          items:
            $ref: '#/components/schemas/OpenTurn'
          title: Open
          type: array
        earlier:
          anyOf:
          - type: integer
          - type: 'null'
          description: Asks for earlier turns, if there are any.
          title: Earlier
      required:
      - agents
      - last_seq
      - ended
      - open
      - earlier
      title: OwnChat
      type: object
    OwnedGoal:
      properties:
        id:
          title: Id
          type: string
        turn_id:
          description: Its job, as approvals and dead letters name it.
          title: Turn Id
          type: string
        text:
          title: Text
          type: string
        status:
          $ref: '#/components/schemas/GoalStatus'
        steps:
          description: How many have begun.
          title: Steps
          type: integer
        started_at:
          title: Started At
          type: string
        ended_at:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Ended At
        question:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: While it is asking.
          title: Question
        answer_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Answer By
        outcome:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Once it has ended.
          title: Outcome
        principal:
          title: Principal
          type: string
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Null where a price is unknown.
          title: Cost Usd
      required:
      - id
      - turn_id
      - text
      - status
      - steps
      - started_at
      - principal
      - cost_usd
      title: OwnedGoal
      type: object
    OwnedGoalDetail:
      properties:
        id:
          title: Id
          type: string
        turn_id:
          description: Its job, as approvals and dead letters name it.
          title: Turn Id
          type: string
        text:
          title: Text
          type: string
        status:
          $ref: '#/components/schemas/GoalStatus'
        steps:
          description: How many have begun.
          title: Steps
          type: integer
        started_at:
          title: Started At
          type: string
        ended_at:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Ended At
        question:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: While it is asking.
          title: Question
        answer_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Answer By
        outcome:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Once it has ended.
          title: Outcome
        limits:
          $ref: '#/components/schemas/Limits'
        spent:
          additionalProperties: true
          title: Spent
          type: object
        trace:
          items:
            $ref: '#/components/schemas/GoalEvent'
          title: Trace
          type: array
        principal:
          title: Principal
          type: string
      required:
      - id
      - turn_id
      - text
      - status
      - steps
      - started_at
      - limits
      - spent
      - trace
      - principal
      title: OwnedGoalDetail
      type: object
    OwnedRun:
      properties:
        id:
          title: Id
          type: string
        workflow:
          title: Workflow
          type: string
        version:
          description: Of the definition that it began with.
          title: Version
          type: string
        trigger:
          $ref: '#/components/schemas/Trigger'
        acts_as:
          description: 'Whose data it uses: its starter''s, or a group''s.'
          title: Acts As
          type: string
        status:
          $ref: '#/components/schemas/Status'
        step:
          anyOf:
          - type: string
          - type: 'null'
          description: The one that it is at, or ended at.
          title: Step
        started_at:
          title: Started At
          type: string
        ended_at:
          anyOf:
          - type: string
          - type: 'null'
          title: Ended At
        duration_ms:
          anyOf:
          - type: integer
          - type: 'null'
          title: Duration Ms
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Null where a price is unknown.
          title: Cost Usd
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
        code:
          anyOf:
          - type: string
          - type: 'null'
          title: Code
        principal:
          description: Who started it.
          title: Principal
          type: string
      required:
      - id
      - workflow
      - version
      - trigger
      - acts_as
      - status
      - step
      - started_at
      - ended_at
      - duration_ms
      - cost_usd
      - error
      - code
      - principal
      title: OwnedRun
      type: object
    Paired:
      properties:
        paired:
          const: true
          title: Paired
          type: boolean
        persisted:
          const: true
          title: Persisted
          type: boolean
        token:
          title: Token
          type: string
        message:
          title: Message
          type: string
      required:
      - paired
      - persisted
      - token
      - message
      title: Paired
      type: object
    PairingRequest:
      properties:
        code:
          title: Code
          type: string
        identity:
          title: Identity
          type: string
        name:
          description: What the stranger calls themselves. It proves nothing.
          title: Name
          type: string
        alias:
          anyOf:
          - type: string
          - type: 'null'
          title: Alias
      required:
      - code
      - identity
      - name
      - alias
      title: PairingRequest
      type: object
    PairingRequests:
      properties:
        requests:
          items:
            $ref: '#/components/schemas/PairingRequest'
          title: Requests
          type: array
      required:
      - requests
      title: PairingRequests
      type: object
    Part:
      properties:
        type:
          examples:
          - text
          - image_url
          - file
          title: Type
          type: string
        text:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Text
        refusal:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Refusal
        image_url:
          anyOf:
          - $ref: '#/components/schemas/ImageUrl'
          - type: string
          - type: 'null'
          default: null
          title: Image Url
        file:
          anyOf:
          - $ref: '#/components/schemas/File'
          - type: 'null'
          default: null
      required:
      - type
      title: Part
      type: object
    PassageDraft:
      additionalProperties: false
      properties:
        principal:
          anyOf:
          - maxLength: 512
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: A principal or a group. Left out, the shared knowledge.
          title: Principal
        place:
          description: The passage's `place`, as it was read.
          maximum: 1000000000
          minimum: 0
          title: Place
          type: integer
        passage:
          description: Its `id`, as it was read.
          maxLength: 64
          title: Passage
          type: string
        text:
          maxLength: 2000
          minLength: 1
          title: Text
          type: string
      required:
      - place
      - passage
      - text
      title: PassageDraft
      type: object
    PersonaDocument:
      properties:
        name:
          title: Name
          type: string
        shared:
          title: Shared
          type: boolean
        text:
          title: Text
          type: string
        version:
          title: Version
          type: string
      required:
      - name
      - shared
      - text
      - version
      title: PersonaDocument
      type: object
    PersonaDocuments:
      properties:
        documents:
          items:
            $ref: '#/components/schemas/PersonaDocument'
          title: Documents
          type: array
        max_bytes:
          default: 32000
          title: Max Bytes
          type: integer
      required:
      - documents
      title: PersonaDocuments
      type: object
    PersonaDraft:
      additionalProperties: false
      properties:
        principal:
          default: owner
          description: Whose USER.md and HEARTBEAT.md. A group has neither.
          maxLength: 512
          minLength: 1
          title: Principal
          type: string
        name:
          enum:
          - IDENTITY.md
          - SOUL.md
          - AGENTS.md
          - TOOLS.md
          - USER.md
          - HEARTBEAT.md
          title: Name
          type: string
        text:
          description: Up to 32,000 bytes. An empty one removes the document.
          title: Text
          type: string
        version:
          description: That of the document as it was read.
          maxLength: 64
          title: Version
          type: string
      required:
      - name
      - text
      - version
      title: PersonaDraft
      type: object
    PersonaSaved:
      properties:
        document:
          $ref: '#/components/schemas/PersonaDocument'
        masked:
          description: Whether a secret in the text was masked.
          title: Masked
          type: boolean
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - document
      - masked
      - warnings
      title: PersonaSaved
      type: object
    PoolStanding:
      properties:
        name:
          title: Name
          type: string
        workers:
          title: Workers
          type: integer
        waiting:
          title: Waiting
          type: integer
      required:
      - name
      - workers
      - waiting
      title: PoolStanding
      type: object
    PrincipalDetail:
      properties:
        principal:
          $ref: '#/components/schemas/KnownPrincipal'
        listed:
          description: If not, the name may still have data, as a group's can.
          title: Listed
          type: boolean
        is_caller:
          title: Is Caller
          type: boolean
        tokens:
          items:
            $ref: '#/components/schemas/PrincipalToken'
          title: Tokens
          type: array
        chats:
          items:
            $ref: '#/components/schemas/KnownPrincipal'
          title: Chats
          type: array
        day:
          $ref: '#/components/schemas/PrincipalSpend'
        month:
          $ref: '#/components/schemas/PrincipalSpend'
      required:
      - principal
      - listed
      - is_caller
      - tokens
      - chats
      - day
      - month
      title: PrincipalDetail
      type: object
    PrincipalNames:
      properties:
        principals:
          items:
            $ref: '#/components/schemas/KnownPrincipal'
          title: Principals
          type: array
        total:
          title: Total
          type: integer
        next:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next
      required:
      - principals
      - total
      - next
      title: PrincipalNames
      type: object
    PrincipalRow:
      properties:
        name:
          title: Name
          type: string
        kind:
          description: A `named` one can hold tokens and a role.
          enum:
          - named
          - chat
          - group
          - hook
          title: Kind
          type: string
        role:
          anyOf:
          - $ref: '#/components/schemas/Role'
          - type: 'null'
          description: A group has none, and a hook's is in the config.
        approved:
          description: A chat identity that an owner has let in.
          title: Approved
          type: boolean
        in_config:
          title: In Config
          type: boolean
        linked_to:
          anyOf:
          - type: string
          - type: 'null'
          title: Linked To
        chats:
          description: The chat identities that are linked to it.
          items:
            type: string
          title: Chats
          type: array
        tokens:
          title: Tokens
          type: integer
        month:
          $ref: '#/components/schemas/PrincipalSpend'
      required:
      - name
      - kind
      - role
      - approved
      - in_config
      - linked_to
      - chats
      - tokens
      - month
      title: PrincipalRow
      type: object
    PrincipalRows:
      properties:
        principals:
          items:
            $ref: '#/components/schemas/PrincipalRow'
          title: Principals
          type: array
        total:
          title: Total
          type: integer
        next:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next
      required:
      - principals
      - total
      - next
      title: PrincipalRows
      type: object
    PrincipalSpend:
      properties:
        calls:
          title: Calls
          type: integer
        tokens:
          title: Tokens
          type: integer
        priced_usd:
          title: Priced Usd
          type: number
        unpriced_calls:
          title: Unpriced Calls
          type: integer
      required:
      - calls
      - tokens
      - priced_usd
      - unpriced_calls
      title: PrincipalSpend
      type: object
    PrincipalToken:
      properties:
        id:
          title: Id
          type: string
        kind:
          enum:
          - token
          - oauth
          - console
          title: Kind
          type: string
        scopes:
          items:
            type: string
          title: Scopes
          type: array
        created_at:
          title: Created At
          type: string
        client:
          anyOf:
          - type: string
          - type: 'null'
          description: The OAuth client, or the console.
          title: Client
        in_use:
          description: This request came with it.
          title: In Use
          type: boolean
      required:
      - id
      - kind
      - scopes
      - created_at
      - client
      - in_use
      title: PrincipalToken
      type: object
    PromptDetails:
      properties:
        cached_tokens:
          title: Cached Tokens
          type: integer
      required:
      - cached_tokens
      title: PromptDetails
      type: object
    ProviderStanding:
      properties:
        name:
          title: Name
          type: string
        kind:
          title: Kind
          type: string
        model:
          title: Model
          type: string
        tier:
          anyOf:
          - type: string
          - type: 'null'
          title: Tier
        used_for:
          items:
            type: string
          title: Used For
          type: array
        keys:
          title: Keys
          type: integer
        requests_today:
          title: Requests Today
          type: integer
        tokens_today:
          title: Tokens Today
          type: integer
        cooling:
          items:
            $ref: '#/components/schemas/CoolingKey'
          title: Cooling
          type: array
      required:
      - name
      - kind
      - model
      - tier
      - used_for
      - keys
      - requests_today
      - tokens_today
      - cooling
      title: ProviderStanding
      type: object
    Pruned:
      properties:
        count:
          title: Count
          type: integer
        dry_run:
          title: Dry Run
          type: boolean
        sessions:
          description: The first hundred.
          items:
            $ref: '#/components/schemas/Session'
          title: Sessions
          type: array
      required:
      - count
      - dry_run
      - sessions
      title: Pruned
      type: object
    QueueStanding:
      properties:
        waiting:
          title: Waiting
          type: integer
        running:
          title: Running
          type: integer
        oldest_secs:
          description: Of the jobs that wait for the default pool.
          title: Oldest Secs
          type: number
        pools:
          items:
            $ref: '#/components/schemas/PoolStanding'
          title: Pools
          type: array
      required:
      - waiting
      - running
      - oldest_secs
      - pools
      title: QueueStanding
      type: object
    Ready:
      properties:
        status:
          const: ready
          title: Status
          type: string
      required:
      - status
      title: Ready
      type: object
    Registration:
      description: Every client is a public one, whatever it asked to be.
      properties:
        client_name:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Client Name
        redirect_uris:
          items:
            type: string
          maxItems: 20
          minItems: 1
          title: Redirect Uris
          type: array
        client_id:
          title: Client Id
          type: string
        token_endpoint_auth_method:
          default: none
          title: Token Endpoint Auth Method
          type: string
        grant_types:
          default:
          - authorization_code
          - refresh_token
          items:
            type: string
          title: Grant Types
          type: array
        response_types:
          default:
          - code
          items:
            type: string
          title: Response Types
          type: array
        scope:
          default: mcp
          title: Scope
          type: string
      required:
      - redirect_uris
      - client_id
      title: Registration
      type: object
    RemovedSchedule:
      properties:
        id:
          title: Id
          type: string
        deleted:
          title: Deleted
          type: boolean
      required:
      - id
      - deleted
      title: RemovedSchedule
      type: object
    ReplicaStanding:
      properties:
        replica:
          title: Replica
          type: string
        role:
          title: Role
          type: string
        version:
          title: Version
          type: string
        state:
          description: serving, draining, or silent if its report is late.
          title: State
          type: string
        turns:
          title: Turns
          type: integer
        capacity:
          title: Capacity
          type: integer
        open_calls:
          title: Open Calls
          type: integer
        uptime_secs:
          title: Uptime Secs
          type: integer
        pools:
          items:
            type: string
          title: Pools
          type: array
        model:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The one it asks first. Empty if it has none.
          title: Model
        settings_fault:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Why it has left out live settings.
          title: Settings Fault
      required:
      - replica
      - role
      - version
      - state
      - turns
      - capacity
      - open_calls
      - uptime_secs
      - pools
      title: ReplicaStanding
      type: object
    Reply:
      properties:
        response:
          title: Response
          type: string
        model:
          anyOf:
          - type: string
          - type: 'null'
          description: Null for a command.
          title: Model
        agent:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Null for a command.
          title: Agent
        id:
          title: Id
          type: string
        session:
          title: Session
          type: string
        usage:
          $ref: '#/components/schemas/Usage'
        truncated:
          anyOf:
          - const: true
            type: boolean
          - type: 'null'
          default: null
          description: The model's output limit cut the answer.
          title: Truncated
        status:
          anyOf:
          - const: duplicate
            type: string
          - type: 'null'
          default: null
          title: Status
        idempotent:
          anyOf:
          - const: true
            type: boolean
          - type: 'null'
          default: null
          title: Idempotent
      required:
      - response
      - model
      - id
      - session
      - usage
      title: Reply
      type: object
    ResourceMetadata:
      properties:
        resource:
          title: Resource
          type: string
        authorization_servers:
          items:
            type: string
          title: Authorization Servers
          type: array
        resource_name:
          default: Laneway
          title: Resource Name
          type: string
        scopes_supported:
          default:
          - mcp
          items:
            type: string
          title: Scopes Supported
          type: array
        bearer_methods_supported:
          default:
          - header
          items:
            type: string
          title: Bearer Methods Supported
          type: array
      required:
      - resource
      - authorization_servers
      title: ResourceMetadata
      type: object
    Revocation:
      properties:
        token:
          description: An access token or a refresh token.
          title: Token
          type: string
        client_id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Client Id
      required:
      - token
      title: Revocation
      type: object
    Role:
      enum:
      - owner
      - member
      title: Role
      type: string
    RoleAsked:
      additionalProperties: false
      properties:
        principal:
          description: A principal's name.
          maxLength: 512
          minLength: 1
          title: Principal
          type: string
        role:
          $ref: '#/components/schemas/Role'
      required:
      - principal
      - role
      title: RoleAsked
      type: object
    Ruled:
      properties:
        decision:
          $ref: '#/components/schemas/Decision'
        request_id:
          title: Request Id
          type: string
        turn_id:
          title: Turn Id
          type: string
      required:
      - decision
      - request_id
      - turn_id
      title: Ruled
      type: object
    Ruling:
      properties:
        decision:
          $ref: '#/components/schemas/Decision'
      required:
      - decision
      title: Ruling
      type: object
    Run:
      properties:
        id:
          title: Id
          type: string
        workflow:
          title: Workflow
          type: string
        version:
          description: Of the definition that it began with.
          title: Version
          type: string
        trigger:
          $ref: '#/components/schemas/Trigger'
        acts_as:
          description: 'Whose data it uses: its starter''s, or a group''s.'
          title: Acts As
          type: string
        status:
          $ref: '#/components/schemas/Status'
        step:
          anyOf:
          - type: string
          - type: 'null'
          description: The one that it is at, or ended at.
          title: Step
        started_at:
          title: Started At
          type: string
        ended_at:
          anyOf:
          - type: string
          - type: 'null'
          title: Ended At
        duration_ms:
          anyOf:
          - type: integer
          - type: 'null'
          title: Duration Ms
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Null where a price is unknown.
          title: Cost Usd
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
        code:
          anyOf:
          - type: string
          - type: 'null'
          title: Code
        input:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Input
        output:
          title: Output
        steps:
          description: Each has its input, result, branch, duration and cost.
          items:
            additionalProperties: true
            type: object
          title: Steps
          type: array
        approvals:
          anyOf:
          - items:
              $ref: '#/components/schemas/Approval'
            type: array
          - type: 'null'
          default: null
          description: When it is waiting.
          title: Approvals
        idempotent:
          anyOf:
          - const: true
            type: boolean
          - type: 'null'
          default: null
          description: The key was known.
          title: Idempotent
      required:
      - id
      - workflow
      - version
      - trigger
      - acts_as
      - status
      - step
      - started_at
      - ended_at
      - duration_ms
      - cost_usd
      - error
      - code
      - input
      - output
      - steps
      title: Run
      type: object
    RunList:
      properties:
        runs:
          items:
            $ref: '#/components/schemas/RunSummary'
          title: Runs
          type: array
      required:
      - runs
      title: RunList
      type: object
    RunOrder:
      additionalProperties: false
      properties:
        principal:
          anyOf:
          - maxLength: 512
            type: string
          - type: 'null'
          default: null
          description: 'Whose rights, memory and budget. Default: the caller''s.'
          title: Principal
        input:
          additionalProperties: true
          title: Input
          type: object
      title: RunOrder
      type: object
    RunSummary:
      properties:
        id:
          title: Id
          type: string
        workflow:
          title: Workflow
          type: string
        version:
          description: Of the definition that it began with.
          title: Version
          type: string
        trigger:
          $ref: '#/components/schemas/Trigger'
        acts_as:
          description: 'Whose data it uses: its starter''s, or a group''s.'
          title: Acts As
          type: string
        status:
          $ref: '#/components/schemas/Status'
        step:
          anyOf:
          - type: string
          - type: 'null'
          description: The one that it is at, or ended at.
          title: Step
        started_at:
          title: Started At
          type: string
        ended_at:
          anyOf:
          - type: string
          - type: 'null'
          title: Ended At
        duration_ms:
          anyOf:
          - type: integer
          - type: 'null'
          title: Duration Ms
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Null where a price is unknown.
          title: Cost Usd
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
        code:
          anyOf:
          - type: string
          - type: 'null'
          title: Code
      required:
      - id
      - workflow
      - version
      - trigger
      - acts_as
      - status
      - step
      - started_at
      - ended_at
      - duration_ms
      - cost_usd
      - error
      - code
      title: RunSummary
      type: object
    RuntimeHealth:
      properties:
        uptime_seconds:
          title: Uptime Seconds
          type: integer
        components:
          additionalProperties:
            $ref: '#/components/schemas/Component'
          title: Components
          type: object
      required:
      - uptime_seconds
      - components
      title: RuntimeHealth
      type: object
    Said:
      properties:
        role:
          const: assistant
          title: Role
          type: string
        content:
          title: Content
          type: string
        refusal:
          title: Refusal
          type: 'null'
      required:
      - role
      - content
      - refusal
      title: Said
      type: object
    SavedNote:
      properties:
        id:
          description: It follows from the words, so an edit may change it.
          title: Id
          type: string
        masked:
          description: Whether a secret in the text was masked.
          title: Masked
          type: boolean
      required:
      - id
      - masked
      title: SavedNote
      type: object
    Schedule:
      properties:
        id:
          title: Id
          type: string
        name:
          title: Name
          type: string
        principal:
          title: Principal
          type: string
        made_by:
          title: Made By
          type: string
        when:
          title: When
          type: string
        timezone:
          title: Timezone
          type: string
        active_hours:
          anyOf:
          - type: string
          - type: 'null'
          title: Active Hours
        next_runs:
          items:
            type: string
          title: Next Runs
          type: array
        state:
          enum:
          - active
          - paused
          - finished
          title: State
          type: string
        paused_because:
          anyOf:
          - type: string
          - type: 'null'
          title: Paused Because
        action:
          title: Action
          type: string
        arguments:
          additionalProperties: true
          title: Arguments
          type: object
        to:
          anyOf:
          - type: string
          - type: 'null'
          description: None stands for all the principal's own chats.
          title: To
        missed:
          enum:
          - once
          - skip
          - all
          title: Missed
          type: string
        overlap:
          enum:
          - skip
          - queue
          - replace
          title: Overlap
          type: string
        running:
          description: Runs that have begun, or wait to.
          title: Running
          type: integer
        failures:
          description: In a row.
          title: Failures
          type: integer
        last_run:
          anyOf:
          - $ref: '#/components/schemas/ScheduledRun'
          - type: 'null'
        created_at:
          title: Created At
          type: string
      required:
      - id
      - name
      - principal
      - made_by
      - when
      - timezone
      - active_hours
      - next_runs
      - state
      - paused_because
      - action
      - arguments
      - to
      - missed
      - overlap
      - running
      - failures
      - last_run
      - created_at
      title: Schedule
      type: object
    ScheduleChange:
      additionalProperties: false
      properties:
        when:
          anyOf:
          - maxLength: 256
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: Five-field cron, an interval such as "every 2h", or one time such as "in 2 hours" or ISO
            8601.
          title: When
        timezone:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          description: 'An IANA name. Default: the principal''s.'
          title: Timezone
        active_hours:
          anyOf:
          - maxLength: 32
            type: string
          - type: 'null'
          default: null
          description: For an interval, as 08:00-22:00.
          title: Active Hours
        text:
          anyOf:
          - maxLength: 8000
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: To send as it is.
          title: Text
        task:
          anyOf:
          - maxLength: 8000
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: For the agent.
          title: Task
        workflow:
          anyOf:
          - maxLength: 64
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: To start, with `input`.
          title: Workflow
        input:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          default: null
          title: Input
        name:
          anyOf:
          - maxLength: 100
            type: string
          - type: 'null'
          default: null
          title: Name
        to:
          anyOf:
          - maxLength: 256
            type: string
          - type: 'null'
          default: null
          description: 'For owners: CHANNEL:CHAT. Empty unsets it.'
          title: To
        missed:
          anyOf:
          - enum:
            - once
            - skip
            - all
            type: string
          - type: 'null'
          default: null
          title: Missed
        overlap:
          anyOf:
          - enum:
            - skip
            - queue
            - replace
            type: string
          - type: 'null'
          default: null
          title: Overlap
        paused:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          title: Paused
      title: ScheduleChange
      type: object
    ScheduleList:
      properties:
        schedules:
          items:
            $ref: '#/components/schemas/Schedule'
          title: Schedules
          type: array
      required:
      - schedules
      title: ScheduleList
      type: object
    ScheduleWithHistory:
      properties:
        id:
          title: Id
          type: string
        name:
          title: Name
          type: string
        principal:
          title: Principal
          type: string
        made_by:
          title: Made By
          type: string
        when:
          title: When
          type: string
        timezone:
          title: Timezone
          type: string
        active_hours:
          anyOf:
          - type: string
          - type: 'null'
          title: Active Hours
        next_runs:
          items:
            type: string
          title: Next Runs
          type: array
        state:
          enum:
          - active
          - paused
          - finished
          title: State
          type: string
        paused_because:
          anyOf:
          - type: string
          - type: 'null'
          title: Paused Because
        action:
          title: Action
          type: string
        arguments:
          additionalProperties: true
          title: Arguments
          type: object
        to:
          anyOf:
          - type: string
          - type: 'null'
          description: None stands for all the principal's own chats.
          title: To
        missed:
          enum:
          - once
          - skip
          - all
          title: Missed
          type: string
        overlap:
          enum:
          - skip
          - queue
          - replace
          title: Overlap
          type: string
        running:
          description: Runs that have begun, or wait to.
          title: Running
          type: integer
        failures:
          description: In a row.
          title: Failures
          type: integer
        last_run:
          anyOf:
          - $ref: '#/components/schemas/ScheduledRun'
          - type: 'null'
        created_at:
          title: Created At
          type: string
        history:
          description: Newest first.
          items:
            $ref: '#/components/schemas/ScheduledRun'
          title: History
          type: array
      required:
      - id
      - name
      - principal
      - made_by
      - when
      - timezone
      - active_hours
      - next_runs
      - state
      - paused_because
      - action
      - arguments
      - to
      - missed
      - overlap
      - running
      - failures
      - last_run
      - created_at
      - history
      title: ScheduleWithHistory
      type: object
    ScheduledRun:
      properties:
        id:
          anyOf:
          - type: string
          - type: 'null'
          description: For /v1/turns, which has its whole message for a while.
          title: Id
        due_at:
          title: Due At
          type: string
        status:
          enum:
          - done
          - failed
          - skipped
          - missed
          - cancelled
          title: Status
          type: string
        by_hand:
          title: By Hand
          type: boolean
        late_secs:
          anyOf:
          - type: number
          - type: 'null'
          title: Late Secs
        took_secs:
          anyOf:
          - type: number
          - type: 'null'
          title: Took Secs
        note:
          description: The start of its message, or why it has none.
          title: Note
          type: string
      required:
      - id
      - due_at
      - status
      - by_hand
      - late_secs
      - took_secs
      - note
      title: ScheduledRun
      type: object
    Scope:
      enum:
      - chat
      - mcp
      - admin
      title: Scope
      type: string
    ServerMetadata:
      properties:
        issuer:
          title: Issuer
          type: string
        authorization_endpoint:
          title: Authorization Endpoint
          type: string
        token_endpoint:
          title: Token Endpoint
          type: string
        registration_endpoint:
          title: Registration Endpoint
          type: string
        revocation_endpoint:
          title: Revocation Endpoint
          type: string
        scopes_supported:
          default:
          - mcp
          items:
            type: string
          title: Scopes Supported
          type: array
        response_types_supported:
          default:
          - code
          items:
            type: string
          title: Response Types Supported
          type: array
        response_modes_supported:
          default:
          - query
          items:
            type: string
          title: Response Modes Supported
          type: array
        grant_types_supported:
          default:
          - authorization_code
          - refresh_token
          items:
            type: string
          title: Grant Types Supported
          type: array
        code_challenge_methods_supported:
          default:
          - S256
          items:
            type: string
          title: Code Challenge Methods Supported
          type: array
        token_endpoint_auth_methods_supported:
          default:
          - none
          items:
            type: string
          title: Token Endpoint Auth Methods Supported
          type: array
        revocation_endpoint_auth_methods_supported:
          default:
          - none
          items:
            type: string
          title: Revocation Endpoint Auth Methods Supported
          type: array
        authorization_response_iss_parameter_supported:
          default: true
          title: Authorization Response Iss Parameter Supported
          type: boolean
        client_id_metadata_document_supported:
          default: true
          title: Client Id Metadata Document Supported
          type: boolean
      required:
      - issuer
      - authorization_endpoint
      - token_endpoint
      - registration_endpoint
      - revocation_endpoint
      title: ServerMetadata
      type: object
    Session:
      properties:
        id:
          title: Id
          type: string
        principal:
          title: Principal
          type: string
        title:
          title: Title
          type: string
        name:
          anyOf:
          - type: string
          - type: 'null'
          description: What /webhook calls its conversation. A chat's has none.
          title: Name
        place:
          description: Its name, its chat or its hook.
          title: Place
          type: string
        current:
          description: Whether the next message there goes on in it.
          title: Current
          type: boolean
        origin:
          anyOf:
          - enum:
            - import
            - fork
            type: string
          - type: 'null'
          title: Origin
        turns:
          title: Turns
          type: integer
        messages:
          title: Messages
          type: integer
        begun_at:
          title: Begun At
          type: string
        updated_at:
          title: Updated At
          type: string
      required:
      - id
      - principal
      - title
      - name
      - place
      - current
      - origin
      - turns
      - messages
      - begun_at
      - updated_at
      title: Session
      type: object
    SessionList:
      properties:
        sessions:
          items:
            $ref: '#/components/schemas/Session'
          title: Sessions
          type: array
        before:
          anyOf:
          - type: string
          - type: 'null'
          description: Asks for the next page, if there may be one.
          title: Before
      required:
      - sessions
      - before
      title: SessionList
      type: object
    SessionMessage:
      properties:
        role:
          enum:
          - user
          - assistant
          - skill
          title: Role
          type: string
        content:
          title: Content
          type: string
        files:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          default: null
          title: Files
        calls:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          default: null
          description: Each has an id, a name and its arguments as text.
          title: Calls
        call_id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Call Id
        failed:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          title: Failed
      required:
      - role
      - content
      title: SessionMessage
      type: object
    SessionPage:
      properties:
        id:
          title: Id
          type: string
        principal:
          title: Principal
          type: string
        title:
          title: Title
          type: string
        name:
          anyOf:
          - type: string
          - type: 'null'
          description: What /webhook calls its conversation. A chat's has none.
          title: Name
        place:
          description: Its name, its chat or its hook.
          title: Place
          type: string
        current:
          description: Whether the next message there goes on in it.
          title: Current
          type: boolean
        origin:
          anyOf:
          - enum:
            - import
            - fork
            type: string
          - type: 'null'
          title: Origin
        turns:
          title: Turns
          type: integer
        messages:
          title: Messages
          type: integer
        begun_at:
          title: Begun At
          type: string
        updated_at:
          title: Updated At
          type: string
        transcript:
          items:
            $ref: '#/components/schemas/SessionTurn'
          title: Transcript
          type: array
        start:
          anyOf:
          - type: integer
          - type: 'null'
          description: Asks for the next page, if there is one.
          title: Start
      required:
      - id
      - principal
      - title
      - name
      - place
      - current
      - origin
      - turns
      - messages
      - begun_at
      - updated_at
      - transcript
      - start
      title: SessionPage
      type: object
    SessionTurn:
      properties:
        id:
          title: Id
          type: string
        at:
          title: At
          type: string
        status:
          enum:
          - done
          - failed
          - cancelled
          title: Status
          type: string
        messages:
          items:
            $ref: '#/components/schemas/SessionMessage'
          title: Messages
          type: array
        error:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Error
        approvals:
          anyOf:
          - items:
              additionalProperties: true
              type: object
            type: array
          - type: 'null'
          default: null
          description: Each has call_id, skill, verdict and by.
          title: Approvals
        summary:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Summary
      required:
      - id
      - at
      - status
      - messages
      title: SessionTurn
      type: object
    SettingEdit:
      properties:
        key:
          title: Key
          type: string
        before:
          title: Before
        after:
          title: After
        was_live:
          description: If not, the file's value or the default counted before.
          title: Was Live
          type: boolean
        is_live:
          title: Is Live
          type: boolean
      required:
      - key
      - before
      - after
      - was_live
      - is_live
      title: SettingEdit
      type: object
    SettingInForce:
      properties:
        key:
          title: Key
          type: string
        value:
          description: A secret is "(hidden)", or null if it is not set.
          title: Value
        source:
          enum:
          - default
          - file
          - .env
          - environment
          - flag
          - live
          title: Source
          type: string
        live:
          description: Whether it changes without a restart.
          title: Live
          type: boolean
        kind:
          enum:
          - text
          - choice
          - switch
          - integer
          - number
          - list
          - rules
          - table
          - secret
          - secrets
          title: Kind
          type: string
        optional:
          description: Whether it may be null.
          title: Optional
          type: boolean
        choices:
          description: All that a choice takes; for other kinds, suggestions.
          items:
            type: string
          title: Choices
          type: array
        description:
          title: Description
          type: string
      required:
      - key
      - value
      - source
      - live
      - kind
      - optional
      - choices
      - description
      title: SettingInForce
      type: object
    SettingsChange:
      properties:
        version:
          title: Version
          type: integer
        at:
          description: Seconds since 1970.
          title: At
          type: integer
        by:
          title: By
          type: string
        reverts:
          anyOf:
          - type: integer
          - type: 'null'
          title: Reverts
        edits:
          items:
            $ref: '#/components/schemas/SettingEdit'
          title: Edits
          type: array
      required:
      - version
      - at
      - by
      - reverts
      - edits
      title: SettingsChange
      type: object
    SettingsChanged:
      properties:
        change:
          anyOf:
          - $ref: '#/components/schemas/SettingsChange'
          - type: 'null'
          description: Null if all was so already.
      required:
      - change
      title: SettingsChanged
      type: object
    SettingsHistory:
      properties:
        changes:
          items:
            $ref: '#/components/schemas/SettingsChange'
          title: Changes
          type: array
      required:
      - changes
      title: SettingsHistory
      type: object
    SettingsInForce:
      properties:
        version:
          description: The newest. With a fault, the settings are of an earlier one.
          title: Version
          type: integer
        fault:
          anyOf:
          - type: string
          - type: 'null'
          description: Why the live values do not fit this replica's file.
          title: Fault
        settings:
          items:
            $ref: '#/components/schemas/SettingInForce'
          title: Settings
          type: array
        stored:
          additionalProperties: true
          description: The live values, whether they fit or not.
          title: Stored
          type: object
        provider_kinds:
          items:
            type: string
          title: Provider Kinds
          type: array
      required:
      - version
      - fault
      - settings
      - stored
      - provider_kinds
      title: SettingsInForce
      type: object
    SettingsOfReplica:
      properties:
        replica:
          title: Replica
          type: string
        role:
          title: Role
          type: string
        version:
          description: The last version that fitted its file.
          title: Version
          type: integer
        fault:
          anyOf:
          - type: string
          - type: 'null'
          description: Why a newer one does not.
          title: Fault
      required:
      - replica
      - role
      - version
      - fault
      title: SettingsOfReplica
      type: object
    SettingsSpread:
      properties:
        version:
          description: The newest.
          title: Version
          type: integer
        replicas:
          items:
            $ref: '#/components/schemas/SettingsOfReplica'
          title: Replicas
          type: array
      required:
      - version
      - replicas
      title: SettingsSpread
      type: object
    SettingsToChange:
      additionalProperties: false
      properties:
        set:
          additionalProperties: true
          description: By dotted key.
          maxProperties: 200
          title: Set
          type: object
        unset:
          description: Keys, or tables.
          items:
            type: string
          maxItems: 200
          title: Unset
          type: array
        seen:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: Refuse if these keys have changed since this version.
          title: Seen
      title: SettingsToChange
      type: object
    SettingsToRevert:
      additionalProperties: false
      properties:
        version:
          title: Version
          type: integer
        set:
          additionalProperties: true
          description: A key, given again.
          maxProperties: 200
          title: Set
          type: object
      required:
      - version
      title: SettingsToRevert
      type: object
    ShelvedWorkflow:
      properties:
        name:
          title: Name
          type: string
        description:
          title: Description
          type: string
        version:
          title: Version
          type: string
        input:
          additionalProperties: true
          description: The JSON Schema of a run's input.
          title: Input
          type: object
        steps:
          title: Steps
          type: integer
      required:
      - name
      - description
      - version
      - input
      - steps
      title: ShelvedWorkflow
      type: object
    ShelvedWorkflows:
      properties:
        workflows:
          items:
            $ref: '#/components/schemas/ShelvedWorkflow'
          title: Workflows
          type: array
      required:
      - workflows
      title: ShelvedWorkflows
      type: object
    SkillBreaker:
      properties:
        state:
          enum:
          - closed
          - open
          - half_open
          title: State
          type: string
        failures:
          description: Failed calls in a row.
          title: Failures
          type: integer
        wait_secs:
          description: Until an open one lets a trial call through.
          title: Wait Secs
          type: integer
      required:
      - state
      - failures
      - wait_secs
      title: SkillBreaker
      type: object
    SkillRow:
      properties:
        name:
          title: Name
          type: string
        description:
          title: Description
          type: string
        source:
          enum:
          - built_in
          - plugin
          - mcp
          - workflow
          title: Source
          type: string
        effect:
          enum:
          - read
          - local
          - external
          title: Effect
          type: string
        policy:
          enum:
          - allowed
          - auto_approved
          - ask
          - ask_each_time
          - refused
          title: Policy
          type: string
        for_members:
          title: For Members
          type: boolean
        breaker:
          $ref: '#/components/schemas/SkillBreaker'
      required:
      - name
      - description
      - source
      - effect
      - policy
      - for_members
      - breaker
      title: SkillRow
      type: object
    SkillSurvey:
      properties:
        skills:
          items:
            $ref: '#/components/schemas/SkillRow'
          title: Skills
          type: array
        instructions:
          items:
            $ref: '#/components/schemas/InstructionSkillRow'
          title: Instructions
          type: array
        servers:
          description: As the replica that answers finds them.
          items:
            $ref: '#/components/schemas/McpServerRow'
          title: Servers
          type: array
      required:
      - skills
      - instructions
      - servers
      title: SkillSurvey
      type: object
    Span:
      enum:
      - hour
      - day
      - week
      title: Span
      type: string
    StartedRun:
      properties:
        id:
          description: For /v1/turns.
          title: Id
          type: string
        schedule:
          title: Schedule
          type: string
      required:
      - id
      - schedule
      title: StartedRun
      type: object
    Status:
      enum:
      - queued
      - running
      - waiting
      - done
      - failed
      - cancelled
      title: Status
      type: string
    Stored:
      properties:
        status:
          const: ok
          title: Status
          type: string
      required:
      - status
      title: Stored
      type: object
    StoredNote:
      properties:
        id:
          title: Id
          type: string
        text:
          title: Text
          type: string
        at:
          title: At
          type: string
      required:
      - id
      - text
      - at
      title: StoredNote
      type: object
    StoredSchedule:
      properties:
        id:
          title: Id
          type: string
        name:
          title: Name
          type: string
        principal:
          title: Principal
          type: string
        made_by:
          title: Made By
          type: string
        when:
          title: When
          type: string
        timezone:
          title: Timezone
          type: string
        active_hours:
          anyOf:
          - type: string
          - type: 'null'
          title: Active Hours
        next_runs:
          items:
            type: string
          title: Next Runs
          type: array
        state:
          enum:
          - active
          - paused
          - finished
          title: State
          type: string
        paused_because:
          anyOf:
          - type: string
          - type: 'null'
          title: Paused Because
        action:
          title: Action
          type: string
        arguments:
          additionalProperties: true
          title: Arguments
          type: object
        to:
          anyOf:
          - type: string
          - type: 'null'
          description: None stands for all the principal's own chats.
          title: To
        missed:
          enum:
          - once
          - skip
          - all
          title: Missed
          type: string
        overlap:
          enum:
          - skip
          - queue
          - replace
          title: Overlap
          type: string
        running:
          description: Runs that have begun, or wait to.
          title: Running
          type: integer
        failures:
          description: In a row.
          title: Failures
          type: integer
        last_run:
          anyOf:
          - $ref: '#/components/schemas/ScheduledRun'
          - type: 'null'
        created_at:
          title: Created At
          type: string
        warning:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: If it has no chat to send to.
          title: Warning
      required:
      - id
      - name
      - principal
      - made_by
      - when
      - timezone
      - active_hours
      - next_runs
      - state
      - paused_because
      - action
      - arguments
      - to
      - missed
      - overlap
      - running
      - failures
      - last_run
      - created_at
      title: StoredSchedule
      type: object
    StrangerAdmitted:
      properties:
        identity:
          title: Identity
          type: string
        role:
          $ref: '#/components/schemas/Role'
        new_principal:
          title: New Principal
          type: boolean
      required:
      - identity
      - role
      - new_principal
      title: StrangerAdmitted
      type: object
    StrangerTerms:
      additionalProperties: false
      properties:
        principal:
          anyOf:
          - description: A principal's name.
            maxLength: 512
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: Link them to this one, which may be new.
          title: Principal
        role:
          anyOf:
          - $ref: '#/components/schemas/Role'
          - type: 'null'
          default: null
          description: For a new principal. One that exists must have it already.
      title: StrangerTerms
      type: object
    StreamOptions:
      properties:
        include_usage:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          title: Include Usage
      title: StreamOptions
      type: object
    TimedTurn:
      properties:
        id:
          title: Id
          type: string
        kind:
          title: Kind
          type: string
        principal:
          title: Principal
          type: string
        at:
          title: At
          type: string
        message:
          title: Message
          type: string
        answer:
          title: Answer
          type: string
        verdict:
          $ref: '#/components/schemas/TurnVerdict'
        skills:
          items:
            type: string
          title: Skills
          type: array
        input_tokens:
          title: Input Tokens
          type: integer
        output_tokens:
          title: Output Tokens
          type: integer
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          description: Null where a price is unknown.
          title: Cost Usd
        ms:
          anyOf:
          - type: integer
          - type: 'null'
          title: Ms
        timeline:
          anyOf:
          - items:
              $ref: '#/components/schemas/TimelineBar'
            type: array
          - type: 'null'
          description: Null once only the transcript has the turn.
          title: Timeline
        is_cut:
          description: The timeline was too long, and has lost its beginning.
          title: Is Cut
          type: boolean
        can_stop:
          description: With `DELETE /v1/turns/{id}`.
          title: Can Stop
          type: boolean
        conversation:
          anyOf:
          - type: string
          - type: 'null'
          title: Conversation
        part_of:
          anyOf:
          - type: string
          - type: 'null'
          description: The turn that started this delivery or sub-agent.
          title: Part Of
      required:
      - id
      - kind
      - principal
      - at
      - message
      - answer
      - verdict
      - skills
      - input_tokens
      - output_tokens
      - cost_usd
      - ms
      - timeline
      - is_cut
      - can_stop
      - conversation
      - part_of
      title: TimedTurn
      type: object
    TimelineBar:
      properties:
        kind:
          enum:
          - wait
          - work
          - model
          - skill
          - approval
          - agent
          - takeover
          - retry
          - delivery
          title: Kind
          type: string
        label:
          title: Label
          type: string
        at_ms:
          description: Since 1970, by Redis's clock.
          title: At Ms
          type: integer
        ms:
          title: Ms
          type: integer
        result:
          enum:
          - ok
          - failed
          - unknown
          - open
          title: Result
          type: string
        detail:
          title: Detail
          type: string
        inner:
          description: It is part of the last bar that is not.
          title: Inner
          type: boolean
        input_tokens:
          anyOf:
          - type: integer
          - type: 'null'
          title: Input Tokens
        output_tokens:
          anyOf:
          - type: integer
          - type: 'null'
          title: Output Tokens
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          title: Cost Usd
        job:
          anyOf:
          - type: string
          - type: 'null'
          description: A delivery or a sub-agent, which has a timeline of its own.
          title: Job
      required:
      - kind
      - label
      - at_ms
      - ms
      - result
      - detail
      - inner
      - input_tokens
      - output_tokens
      - cost_usd
      - job
      title: TimelineBar
      type: object
    TokenMade:
      properties:
        id:
          title: Id
          type: string
        token:
          description: Shown this once.
          title: Token
          type: string
      required:
      - id
      - token
      title: TokenMade
      type: object
    TokenRequest:
      properties:
        grant_type:
          enum:
          - authorization_code
          - refresh_token
          title: Grant Type
          type: string
        client_id:
          title: Client Id
          type: string
        code:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: With authorization_code.
          title: Code
        code_verifier:
          anyOf:
          - pattern: ^[A-Za-z0-9._~-]{43,128}$
            type: string
          - type: 'null'
          default: null
          description: With authorization_code.
          title: Code Verifier
        redirect_uri:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: If given, the one that the code was sent to.
          title: Redirect Uri
        refresh_token:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: With refresh_token. It works once.
          title: Refresh Token
        resource:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The address of /mcp.
          title: Resource
      required:
      - grant_type
      - client_id
      title: TokenRequest
      type: object
    TokenRevoked:
      properties:
        principal:
          title: Principal
          type: string
        active_schedules:
          description: They go on, and whoever had the token may have made them.
          title: Active Schedules
          type: integer
      required:
      - principal
      - active_schedules
      title: TokenRevoked
      type: object
    ToolCall:
      properties:
        id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Id
        function:
          $ref: '#/components/schemas/Function'
          default:
            name: ''
            arguments: null
      title: ToolCall
      type: object
    TranscriptFile:
      description: An export, or JSON Lines of {role, content}.
      title: TranscriptFile
      type: string
    Trigger:
      enum:
      - chat
      - hook
      - api
      - cli
      - mcp
      - schedule
      - agent
      title: Trigger
      type: string
    Turn:
      properties:
        id:
          title: Id
          type: string
        status:
          $ref: '#/components/schemas/Status'
        approvals:
          anyOf:
          - items:
              $ref: '#/components/schemas/Approval'
            type: array
          - type: 'null'
          default: null
          description: When it is waiting.
          title: Approvals
        sub_agents:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          default: null
          description: 'When it is waiting for some: their turns'' ids.'
          title: Sub Agents
        pool:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: When it waits for a pool that has no worker.
          title: Pool
        message:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Says so in words.
          title: Message
        response:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: When it is done.
          title: Response
        error:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: When it has failed.
          title: Error
        code:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: When it has failed.
          title: Code
      required:
      - id
      - status
      title: Turn
      type: object
    TurnVerdict:
      properties:
        state:
          enum:
          - answered
          - silent
          - merged
          - stopped
          - deleted
          - queued
          - no_worker
          - running
          - approval
          - sub_agent
          - failed
          - budget
          - refused
          - held
          - sending
          - retrying
          - undelivered
          title: State
          type: string
        sentence:
          title: Sentence
          type: string
        next_step:
          title: Next Step
          type: string
        cause:
          anyOf:
          - type: string
          - type: 'null'
          description: The provider's or the platform's own words.
          title: Cause
        see:
          anyOf:
          - type: string
          - type: 'null'
          description: The turn that holds this one up, or that took it in.
          title: See
        dead_letter:
          anyOf:
          - type: string
          - type: 'null'
          description: The dead letter to retry.
          title: Dead Letter
      required:
      - state
      - sentence
      - next_step
      - cause
      - see
      - dead_letter
      title: TurnVerdict
      type: object
    Usage:
      properties:
        input_tokens:
          title: Input Tokens
          type: integer
        output_tokens:
          title: Output Tokens
          type: integer
        cached_tokens:
          default: 0
          description: The part of the input that was read from a cache.
          title: Cached Tokens
          type: integer
        cost_usd:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Null where a price is unknown.
          title: Cost Usd
      required:
      - input_tokens
      - output_tokens
      title: Usage
      type: object
    WaitingApproval:
      properties:
        request_id:
          title: Request Id
          type: string
        turn_id:
          title: Turn Id
          type: string
        conversation:
          title: Conversation
          type: string
        principal:
          title: Principal
          type: string
        tool:
          title: Tool
          type: string
        by_program:
          description: An MCP client made the call, and not the agent.
          title: By Program
          type: boolean
        may_stand:
          description: Whether `always` would cover later calls.
          title: May Stand
          type: boolean
        timeout_secs:
          description: The time that is left.
          title: Timeout Secs
          type: integer
      required:
      - request_id
      - turn_id
      - conversation
      - principal
      - tool
      - by_program
      - may_stand
      - timeout_secs
      title: WaitingApproval
      type: object
    WaitingApprovals:
      properties:
        approvals:
          items:
            $ref: '#/components/schemas/WaitingApproval'
          title: Approvals
          type: array
      required:
      - approvals
      title: WaitingApprovals
      type: object
    WaitingCounts:
      properties:
        approvals:
          title: Approvals
          type: integer
        pairing_requests:
          title: Pairing Requests
          type: integer
        dead_letters:
          title: Dead Letters
          type: integer
      required:
      - approvals
      - pairing_requests
      - dead_letters
      title: WaitingCounts
      type: object
    WholeApproval:
      properties:
        request_id:
          title: Request Id
          type: string
        turn_id:
          title: Turn Id
          type: string
        principal:
          title: Principal
          type: string
        tool:
          title: Tool
          type: string
        arguments_summary:
          title: Arguments Summary
          type: string
        timeout_secs:
          description: What is left until it is denied.
          title: Timeout Secs
          type: integer
        arguments:
          additionalProperties: true
          title: Arguments
          type: object
      required:
      - request_id
      - turn_id
      - principal
      - tool
      - arguments_summary
      - timeout_secs
      - arguments
      title: WholeApproval
      type: object
    WordedSchedule:
      properties:
        id:
          title: Id
          type: string
        name:
          title: Name
          type: string
        principal:
          title: Principal
          type: string
        made_by:
          title: Made By
          type: string
        when:
          title: When
          type: string
        timezone:
          title: Timezone
          type: string
        active_hours:
          anyOf:
          - type: string
          - type: 'null'
          title: Active Hours
        next_runs:
          items:
            type: string
          title: Next Runs
          type: array
        state:
          enum:
          - active
          - paused
          - finished
          title: State
          type: string
        paused_because:
          anyOf:
          - type: string
          - type: 'null'
          title: Paused Because
        action:
          title: Action
          type: string
        arguments:
          additionalProperties: true
          title: Arguments
          type: object
        to:
          anyOf:
          - type: string
          - type: 'null'
          description: None stands for all the principal's own chats.
          title: To
        missed:
          enum:
          - once
          - skip
          - all
          title: Missed
          type: string
        overlap:
          enum:
          - skip
          - queue
          - replace
          title: Overlap
          type: string
        running:
          description: Runs that have begun, or wait to.
          title: Running
          type: integer
        failures:
          description: In a row.
          title: Failures
          type: integer
        last_run:
          anyOf:
          - $ref: '#/components/schemas/ScheduledRun'
          - type: 'null'
        created_at:
          title: Created At
          type: string
        when_in_words:
          title: When In Words
          type: string
      required:
      - id
      - name
      - principal
      - made_by
      - when
      - timezone
      - active_hours
      - next_runs
      - state
      - paused_because
      - action
      - arguments
      - to
      - missed
      - overlap
      - running
      - failures
      - last_run
      - created_at
      - when_in_words
      title: WordedSchedule
      type: object
    WordedScheduleWithHistory:
      properties:
        id:
          title: Id
          type: string
        name:
          title: Name
          type: string
        principal:
          title: Principal
          type: string
        made_by:
          title: Made By
          type: string
        when:
          title: When
          type: string
        timezone:
          title: Timezone
          type: string
        active_hours:
          anyOf:
          - type: string
          - type: 'null'
          title: Active Hours
        next_runs:
          items:
            type: string
          title: Next Runs
          type: array
        state:
          enum:
          - active
          - paused
          - finished
          title: State
          type: string
        paused_because:
          anyOf:
          - type: string
          - type: 'null'
          title: Paused Because
        action:
          title: Action
          type: string
        arguments:
          additionalProperties: true
          title: Arguments
          type: object
        to:
          anyOf:
          - type: string
          - type: 'null'
          description: None stands for all the principal's own chats.
          title: To
        missed:
          enum:
          - once
          - skip
          - all
          title: Missed
          type: string
        overlap:
          enum:
          - skip
          - queue
          - replace
          title: Overlap
          type: string
        running:
          description: Runs that have begun, or wait to.
          title: Running
          type: integer
        failures:
          description: In a row.
          title: Failures
          type: integer
        last_run:
          anyOf:
          - $ref: '#/components/schemas/ScheduledRun'
          - type: 'null'
        created_at:
          title: Created At
          type: string
        history:
          description: Newest first.
          items:
            $ref: '#/components/schemas/ScheduledRun'
          title: History
          type: array
        when_in_words:
          title: When In Words
          type: string
      required:
      - id
      - name
      - principal
      - made_by
      - when
      - timezone
      - active_hours
      - next_runs
      - state
      - paused_because
      - action
      - arguments
      - to
      - missed
      - overlap
      - running
      - failures
      - last_run
      - created_at
      - history
      - when_in_words
      title: WordedScheduleWithHistory
      type: object
    WordsForGoal:
      additionalProperties: false
      properties:
        text:
          maxLength: 4000
          minLength: 1
          title: Text
          type: string
      required:
      - text
      title: WordsForGoal
      type: object
    Workflow:
      properties:
        name:
          title: Name
          type: string
        description:
          title: Description
          type: string
        version:
          title: Version
          type: string
        input:
          additionalProperties: true
          description: The JSON Schema of a run's input.
          title: Input
          type: object
      required:
      - name
      - description
      - version
      - input
      title: Workflow
      type: object
    WorkflowInFull:
      properties:
        name:
          title: Name
          type: string
        description:
          title: Description
          type: string
        version:
          title: Version
          type: string
        input:
          additionalProperties: true
          description: The JSON Schema of a run's input.
          title: Input
          type: object
        outline:
          items:
            $ref: '#/components/schemas/OutlinedStep'
          title: Outline
          type: array
        source:
          description: The file as it was added.
          title: Source
          type: string
      required:
      - name
      - description
      - version
      - input
      - outline
      - source
      title: WorkflowInFull
      type: object
    WorkflowList:
      properties:
        workflows:
          items:
            $ref: '#/components/schemas/Workflow'
          title: Workflows
          type: array
      required:
      - workflows
      title: WorkflowList
      type: object
    Zone:
      properties:
        timezone:
          title: Timezone
          type: string
        chosen:
          description: False while it is `automation.timezone`.
          title: Chosen
          type: boolean
        local_time:
          title: Local Time
          type: string
      required:
      - timezone
      - chosen
      - local_time
      title: Zone
      type: object
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: From POST /pair or `laneway token create`.
    metricsToken:
      type: http
      scheme: bearer
      description: The setting gateway.metrics_token.
