"""Names and schemas, over more shapes than a server could be started for."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from agent_core.remotes.names import skill_names
from agent_core.remotes.schemas import MAX_CHARS, Hopeless, input_schema, output_schema
from agent_core.text import to_json

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
KEYWORDS = "type properties items prefixItems required anyOf oneOf allOf enum const default $ref description"
KEYWORDS += " additionalProperties minimum exclusiveMinimum maxLength pattern nullable a"
WORDS = ["object", "array", "string", "int", "a", "#", "#/properties/a", "#/anyOf/0", "other.json"]
JUNK = st.recursive(
    st.sampled_from([*WORDS, None, True, -1, 2.5, 10**30, float("inf")]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner),
    max_leaves=20,
)


def of(**properties):
    return {"type": "object", "properties": properties}


@pytest.mark.parametrize(
    ("written", "offered"),
    [
        ({"type": "int", "required": True, "title": "N", "x-mcp-header": "N"}, {"type": "integer"}),
        ({"type": "string", "nullable": True}, {"type": ["string", "null"]}),
        (
            {"type": "array", "items": [TEXT, NUMBER], "additionalItems": False},
            {"type": "array", "items": {"anyOf": [TEXT, NUMBER]}},
        ),
        (
            {"type": "array", "prefixItems": [TEXT], "maxItems": 1},
            {"type": "array", "items": TEXT, "maxItems": 1},
        ),
        (
            {"oneOf": [{"const": 1}, {"type": "array"}]},
            {"anyOf": [{"enum": [1]}, {"type": "array", "items": {}}]},
        ),
        ({"$ref": "#/$defs/a~1b", "description": "Mine."}, TEXT | {"description": "Mine."}),
        ({"$ref": "#/$defs/tree"}, of(child=of())),
        ({"$ref": "https://example.com/schema.json"}, {}),
        (TEXT | {"pattern": "(a+)+$"}, TEXT | {"description": "(pattern: (a+)+$)"}),
        ({"description": "Plain\U000e0068\U000e0069\u202e."}, {"description": "Plain."}),
    ],
)
def test_a_property_is_rewritten_into_what_every_model_takes(written, offered):
    definitions = {"a/b": TEXT, "tree": of(child={"$ref": "#/$defs/tree"})}
    assert input_schema(of(it=written) | {"$defs": definitions, "required": ["gone"]}) == of(it=offered)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ({"type": "array", "prefixItems": [TEXT]}, ["a", 1]),
        ({"type": "array", "prefixItems": [TEXT], "items": NUMBER}, ["a", 1]),
        ({"type": "array", "prefixItems": [TEXT], "maxItems": 2}, ["a", 1]),
        ({"$ref": "#/$defs/closed", "properties": {"b": TEXT}}, {"a": "text"}),
    ],
)
def test_what_fits_a_schema_still_fits_once_it_is_rewritten(written, value):
    whole = of(it=written) | {"$defs": {"closed": of(a=TEXT) | {"additionalProperties": False}}}
    for schema in (whole, input_schema(whole), output_schema(whole)):
        assert Draft202012Validator(schema).is_valid({"it": value})


def test_a_choice_at_the_top_becomes_one_object():
    by_name = of(kind={"const": "name"}, name=TEXT) | {"required": ["kind", "name"]}
    by_id = of(kind={"const": "id"}, id=NUMBER) | {"required": ["kind", "id"]}
    kind = {"anyOf": [{"enum": ["name"]}, {"enum": ["id"]}]}
    assert input_schema({"oneOf": [by_name, by_id]}) == of(kind=kind, name=TEXT, id=NUMBER) | {
        "required": ["kind"]
    }


def test_a_large_schema_is_cut_down_and_only_then_given_up():
    wordy = input_schema(of(**{f"p{n}": TEXT | {"description": "word " * 1000} for n in range(100)}))
    assert len(wordy["properties"]) == 100
    doubling = {str(n): of(**dict.fromkeys("abcdefgh", {"$ref": f"#/$defs/{n + 1}"})) for n in range(50)}  # noqa: RUF024
    for schema in (wordy, input_schema({"$ref": "#/$defs/0", "$defs": doubling})):
        assert schema["properties"]
        assert len(to_json(schema)) <= MAX_CHARS
    with pytest.raises(Hopeless, match="does not fit"):
        input_schema(of(**{f"p{n}": TEXT for n in range(5000)}))


@settings(max_examples=40, deadline=None)
@given(JUNK)
def test_whatever_a_server_calls_a_schema_comes_out_valid(junk):
    schemas = [input_schema(of(a=junk)), output_schema(junk) or {}]
    with suppress(Hopeless):
        schemas.append(input_schema(junk))
    for schema in schemas:
        Draft202012Validator.check_schema(schema)


@settings(max_examples=40, deadline=None)
@given(
    st.lists(
        st.text("a_. é天", min_size=1, max_size=3) | st.text("ab", min_size=28, max_size=32), unique=True
    )
)
def test_names_are_valid_distinct_and_the_same_in_any_order(tools):
    names = skill_names(server := "s" * 32, tools)
    assert all(re.fullmatch(f"{server}__[A-Za-z0-9_-]{{1,30}}", name) for name in names.values())
    assert len(set(names.values())) == len(tools)
    assert names == skill_names(server, tools[::-1])
    assert all(names[tool] == f"{server}__{tool}" for tool in tools if re.fullmatch("[a_]{1,3}", tool))
