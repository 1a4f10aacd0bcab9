"""How deeply a JSON value may be nested."""

# Journals and answers wrap a value in levels of their own, and orjson writes no more than 254.
MAX_VALUE_DEPTH = 128


def is_too_deep(value: object, limit: int = MAX_VALUE_DEPTH) -> bool:
    level = [value]
    for _ in range(limit):
        holders = (each for each in level if isinstance(each, dict | list))
        level = [item for each in holders for item in (each.values() if isinstance(each, dict) else each)]
    return bool(level)
