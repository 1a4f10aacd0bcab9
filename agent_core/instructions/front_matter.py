"""Reads a SKILL.md's fields, from YAML or from the near-YAML that other agents accept."""

import re
import textwrap

import yaml

from agent_core.errors import InvalidInput, TooLarge

MAX_CHARS = 32_768
MAX_DEPTH = 32
# A key at the start of a line, and its value up to the next key or comment.
_ENTRY = re.compile(r"^([\w-]+)[ \t]*:(.*(?:\n(?![\w-]+[ \t]*:|#).*)*)", re.MULTILINE)
_BLOCK_MARK = re.compile(r"\A[>|][+-]?\s")
# To YAML "#general" or "#12" starts a comment, and would silently end a description.
_HASH_IN_WORDS = re.compile(r"[ \t]#\w")


def read_fields(front_matter: str) -> dict[str, str]:
    """The top level's values as text. No alias is expanded and no tag is run."""
    if len(front_matter) > MAX_CHARS:
        raise TooLarge(f"Its front matter is longer than the limit of {MAX_CHARS:,} characters.")
    front_matter = textwrap.dedent(front_matter)
    scalars = _scalars(front_matter)
    fields = {key: node.value for key, node in scalars.items()}
    for entry in _ENTRY.finditer(front_matter):
        key, written = entry[1], entry[2].strip()
        # One entry that is not YAML must not spoil the others.
        node = scalars.get(key) or _scalars(entry[0]).get(key)
        if node and (node.style or not _HASH_IN_WORDS.search(written)):
            fields[key] = node.value
        else:
            fields[key] = _BLOCK_MARK.sub("", written)
    return fields


def _scalars(text: str) -> dict[str, yaml.ScalarNode]:
    try:
        _check_depth(text)
        root = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError):  # the last two for an escape beyond Unicode
        return {}
    return {
        key.value: value
        for key, value in (root.value if isinstance(root, yaml.MappingNode) else ())
        if isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.ScalarNode)
    }


def _check_depth(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InvalidInput(f"Its front matter is nested deeper than the limit of {MAX_DEPTH}.")
