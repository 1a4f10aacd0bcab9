name: triage
description: Label a new GitHub issue as a bug, or answer it once an owner has approved the answer.
input:
  type: object
  properties:
    repository: {type: string, description: "Such as octo-org/widgets"}
    number: {type: integer}
    title: {type: string}
    body: {type: string, default: ""}
  required: [repository, number, title]
steps:
  - name: classify
    tier: light
    retries: 1
    prompt: |
      Say in one sentence what this issue is about. It is a bug if something is broken, a question if
      its author asks how to do something, and else neither.

      Title: {{ input.title }}
      {{ input.body }}
    branches: [bug, question, neither]
    routes: {bug: label, question: draft, default: end}
  - name: label
    skill: github_label
    arguments:
      repository: "{{ input.repository }}"
      number: "{{ input.number }}"
      label: bug
    next: end
  - name: draft
    prompt: |
      Write a short, friendly answer to this question. Where you are not sure, ask for what is missing.

      Title: {{ input.title }}
      {{ input.body }}
  - name: answer
    skill: github_comment
    arguments:
      repository: "{{ input.repository }}"
      number: "{{ input.number }}"
      text: "{{ steps.draft.result }}"
    approval:
      question: "Post this answer to “{{ input.title }}”?"
      timeout: 1d
    routes: {denied: end}
output: >-
  {{ input.repository }}#{{ input.number }}: {{ steps.classify.result }}
  {% if steps.label.branch == "ok" %}Labelled as a bug.
  {%- elif steps.answer.branch == "ok" %}Answered: {{ steps.answer.result }}
  {%- elif steps.answer.branch == "denied" %}The answer was not approved.
  {%- else %}Left as it is.{% endif %}
