name: digest
description: Summarise a web page in a few points.
input:
  type: object
  properties:
    url: {type: string, description: The page to read}
    points: {type: integer, minimum: 1, maximum: 20, default: 5, description: How many points at most}
  required: [url]
  additionalProperties: false
steps:
  - name: fetch
    skill: web_fetch
    arguments:
      url: "{{ input.url }}"
    timeout: 30s
    retries: 2
  - name: summarise
    tier: light
    retries: 1
    prompt: |
      Write a digest of this page, as a Markdown list of at most {{ input.points }} points.
      Put the most important first, give each one sentence, and keep the page's links.

      {{ steps.fetch.result }}
output: |-
  **Digest of** {{ input.url }}

  {{ steps.summarise.result }}
