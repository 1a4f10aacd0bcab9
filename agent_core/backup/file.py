"""The backup file: gzipped JSON Lines with a header, then records, then an end that counts them."""

import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, NotRequired, TypedDict

from agent_core.backup.errors import BadBackup
from agent_core.backup.kinds import KEY_NAME
from agent_core.store import schema
from agent_core.text import Json

FORMAT = 1
MAX_HEADER_BYTES = 65_536
COMPACT = json.JSONEncoder(separators=(",", ":"))
VALUES_IN_AN_ITEM = {"string": 1, "list": 1, "set": 1, "hash": 2, "zset": 2}
FOREIGN = "This is not a Laneway backup. Give the file as `laneway backup` wrote it, still compressed."
CUT_SHORT = "This backup is cut short: its end is missing."
DAMAGED = "This backup is damaged."


class Record(TypedDict):
    """Values to add to a key, which may take many records. A hash's or sorted set's come in pairs."""

    key: str
    type: str
    values: list[str]
    expires_at: NotRequired[int]


@dataclass(frozen=True)
class Summary:
    """`schema` is the source store's own: its format, its shards and the secret key's fingerprint."""

    schema: Json
    taken_at: int
    records: int


def to_text(data: bytes) -> str:
    """Bytes that are not UTF-8 become lone surrogates, which `json` carries and orjson refuses."""
    return data.decode(errors="surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Writer:
    def __init__(self, file: IO[bytes], source_schema: Json, taken_at: int) -> None:
        self._packed = gzip.GzipFile("", "wb", compresslevel=1, fileobj=file)
        self._schema = source_schema
        self._taken_at = taken_at
        self._records = 0
        self._line({"laneway_backup": FORMAT, "schema": source_schema, "taken_at": taken_at})

    def write(self, record: Record) -> None:
        self._records += 1
        self._line(record)

    def end(self) -> Summary:
        self._line({"end": self._records})
        return Summary(self._schema, self._taken_at, self._records)

    def close(self) -> None:
        self._packed.close()

    def _line(self, value: object) -> None:
        self._packed.write(COMPACT.encode(value).encode() + b"\n")


class Backup:
    """A file that was read to its end and found whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        header = _header(next(self._lines(), b""))
        self.summary = Summary(header["schema"], header["taken_at"], sum(1 for _ in self.records()))

    def records(self) -> Iterator[Record]:
        lines = self._lines()
        next(lines)
        for count, line in enumerate(lines):
            value = _parsed(line)
            if _is_record(value):
                yield value
            # Reading past the end is also what makes gzip compare its checksum.
            elif value == {"end": count} and next(lines, None) is None:
                return
            else:
                raise BadBackup(f"{DAMAGED} Line {count + 2} is not what it should be.")
        raise BadBackup(CUT_SHORT)

    def _lines(self) -> Iterator[bytes]:
        self._file.seek(0)
        if self._file.read(2) != b"\x1f\x8b":
            raise BadBackup(FOREIGN)
        self._file.seek(0)
        try:
            with gzip.GzipFile(fileobj=self._file, mode="rb") as unpacked:
                yield unpacked.readline(MAX_HEADER_BYTES)
                yield from unpacked
        except EOFError:
            raise BadBackup(CUT_SHORT) from None
        except (gzip.BadGzipFile, zlib.error):
            raise BadBackup(f"{DAMAGED} Its compressed data fails its check.") from None


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _header(line: bytes) -> Json:
    header: Json = _parsed(line)
    match header:
        case {"laneway_backup": int(found)} if found > FORMAT:
            raise _too_new(found, FORMAT)
        case {"laneway_backup": int(), "schema": {"format": int(found)}} if found > schema.FORMAT:
            raise _too_new(found, schema.FORMAT)
        case {
            "laneway_backup": int(),
            "schema": {"format": int(), "shards": int(), "fingerprint": str()},
            "taken_at": int(),
        }:
            return header
        case {"laneway_backup": _}:
            raise BadBackup(f"{DAMAGED} Its header is incomplete.")
    raise BadBackup(FOREIGN)


def _too_new(found: int, known: int) -> BadBackup:
    return BadBackup(
        f"This backup has format {found}, from a newer release; "
        f"this release reads format {known}. Upgrade Laneway."
    )


def _is_record(value: Any) -> bool:
    match value:
        case {"key": str(key), "type": str(of_type), "values": list(values)} if of_type in VALUES_IN_AN_ITEM:
            return bool(
                KEY_NAME.fullmatch(key)
                and set(map(type, values)) == {str}
                and len(values) % VALUES_IN_AN_ITEM[of_type] == 0
                and isinstance(value.get("expires_at", 0), int)
            )
    return False
