import pytest

from agent_core.automation.workflows.typed_input import typed_input
from agent_core.errors import InvalidInput

SCHEMA = {
    "type": "object",
    "properties": {
        "max_lines": {"type": "integer"},
        "topic": {"type": "string"},
        "loud": {"type": "boolean"},
        "tone": {"enum": ["Dry", "Warm"]},
        "pages": {"type": "array", "items": {"type": "integer"}},
    },
    "required": ["topic"],
}


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("", {}),
        ("what's new, today?", {"topic": "what's new, today?"}),
        ("007", {"topic": "007"}),
        ("https://a.example/?max_lines=2&b=c", {"topic": "https://a.example/?max_lines=2&b=c"}),
        ("Note: solve x=5", {"topic": "Note: solve x=5"}),
        ("two words max_lines=3", {"topic": "two words", "max_lines": 3}),
        ("topic=two words, Max-Lines = 3", {"topic": "two words", "max_lines": 3}),
        ("topic: one\ntwo\nloud: No", {"topic": "one\ntwo", "loud": False}),
        ("topic=“is loud=yes bad?” tone=dry", {"topic": "is loud=yes bad?", "tone": "Dry"}),
        ("--topic 'a b' —loud --max-lines=3", {"topic": "a b", "loud": True, "max_lines": 3}),
        ("topic='it's loud=yes, no?' tone=dry", {"topic": "it's loud=yes, no?", "tone": "Dry"}),
        ("'a' or 'b'", {"topic": "'a' or 'b'"}),
        ("the '90s tone=dry", {"topic": "the '90s", "tone": "Dry"}),
        ("pages='1', '2'", {"pages": [1, 2]}),
        ("TOPIC=x", {"topic": "x"}),
        ("topic=a 3", {"topic": "a 3"}),
        ("3 topic=a", {"topic": "a", "max_lines": 3}),
        ("pages=1, 2", {"pages": [1, 2]}),
        ("pages=[1, 2]", {"pages": [1, 2]}),
        ("max_lines=many", {"max_lines": "many"}),
        ('{"topic": "a “b”"}', {"topic": "a “b”"}),
        ("{“topic”: “a”}", {"topic": "a"}),
        ('```json\n{"max_lines": 3}\n```', {"max_lines": 3}),
    ],
)
def test_input_is_read_as_it_was_meant(text, meant):
    assert typed_input(text, SCHEMA) == meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("subject=a", "no field called subject"),
        ("topic=a maxlines=3", "no field called maxlines"),
        ("topic=a topic=b", "given twice"),
        ('{"topic": ', "not valid JSON"),
        ('// For Monday\r\n{"topic": "a"}', "no comments"),
    ],
)
def test_a_slip_is_named_and_never_taken_for_a_value(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        typed_input(text, SCHEMA)


def test_a_workflow_with_no_schema_takes_any_names_but_no_bare_words():
    assert typed_input("a=1 b=two words", {"type": "object"}) == {"a": "1", "b": "two words"}
    with pytest.raises(InvalidInput, match="no field for “hello”"):
        typed_input("hello", {"type": "object"})
