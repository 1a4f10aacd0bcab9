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
    Done:
      properties:
        done:
          const: true
          default: true
          title: Done
          type: boolean
      title: Done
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
    PromptDetails:
      properties:
        cached_tokens:
          title: Cached Tokens
          type: integer
      required:
      - cached_tokens
      title: PromptDetails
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
