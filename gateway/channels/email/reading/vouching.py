"""Whether our own mail server says, in Authentication-Results (RFC 8601), that From is genuine."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

VERDICTS = ("dmarc", "dkim", "spf")
# Fastmail gives these in headers of their own, above the one with the verdicts.
_PRELIMINARY = re.compile(r"arc|bimi|dkim2|x-.*")
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_PIECE = re.compile(rf'{_QUOTED}|[^"(]+', re.DOTALL)
_PAIR = re.compile(rf'\s*([\w.-]+)(?:\s*/\s*\d+)?\s*=\s*((?:{_QUOTED}|[^\s"])*+)', re.DOTALL)


class Malformed(Exception):
    pass


class Result(NamedTuple):
    method: str
    verdict: str
    properties: dict[str, str]

    @property
    def domain(self) -> str:
        """Whose authority was checked."""
        if self.method != "dkim":
            return self._domain_in("header.from" if self.method == "dmarc" else "smtp.mailfrom")
        # Gmail gives only header.i. A header.d that does not contain it was planted, as in a selector.
        signer, identity = self._domain_in("header.d"), self._domain_in("header.i")
        if signer and identity and not _is_within(identity, signer):
            return ""
        return signer or identity

    def vouches_for(self, domain: str) -> bool:
        # DMARC judges From itself, and servers name the domain above it where they found the policy there.
        is_above = self.method == "dmarc" and _is_within(domain, self.domain)
        return self.verdict == "pass" and (self.domain == domain or is_above)

    def _domain_in(self, name: str) -> str:
        return self.properties.get(name, "").rpartition("@")[2].strip('"')


def doubt(headers: Iterable[tuple[str, str]], authserv_id: str, domain: str) -> str | None:
    """Why a sender at `domain` does not count. `headers` are all of the mail's, undecoded and in order."""
    others = []
    ours = False
    for name, value in headers:
        if ours and name.lower() == "received":
            break
        if name.lower() != "authentication-results":
            continue
        clauses = _clauses(value.encode("ascii", "replace").decode().lower())
        try:
            server = "".join(next(clauses).split()[:1]).strip('"')
            if not fnmatchcase(server, authserv_id):
                others.append("a server that gives no id" if "=" in server else server[:100])
                continue
            results = [_result(clause) for clause in clauses if "=" in clause]
        except Malformed:
            return "Its Authentication-Results header is malformed."
        ours = True
        # Whatever stands below this header, the sender may have written.
        if not (results and all(_PRELIMINARY.fullmatch(result.method) for result in results)):
            return _judge([result for result in results if result.method in VERDICTS], domain)
    if ours:
        return _judge([], domain)
    found = f" It has one from {others[0]}." if others else ""
    return f"It has no Authentication-Results header from {authserv_id}.{found}"


def _judge(results: list[Result], domain: str) -> str | None:
    dmarc = [result.verdict for result in results if result.method == "dmarc"]
    contradicted = len(dmarc) > 1 or "fail" in dmarc
    if not contradicted and any(each.vouches_for(domain) for each in results):
        return None
    said = ", ".join(f"{each.method}={each.verdict} for {each.domain or 'no domain'}" for each in results)
    return f"The server does not vouch for {domain}. It says: {said[:300] or 'no DMARC, DKIM or SPF result'}."


def _is_within(domain: str, parent: str) -> bool:
    return "." in parent and f".{domain}".endswith(f".{parent}")


def _clauses(value: str) -> Iterator[str]:
    """What stands between semicolons, without comments."""
    clause, at = "", 0
    while at < len(value):
        if value[at] == "(":
            clause, at = clause + " ", _end_of_comment(value, at)
            continue
        if not (piece := _PIECE.match(value, at)):
            raise Malformed
        at = piece.end()
        if piece[0].startswith('"'):
            clause += piece[0]
            continue
        if ")" in piece[0]:
            raise Malformed
        *whole, rest = piece[0].split(";")
        for end in whole:
            yield clause + end
            clause = ""
        clause += rest
    yield clause


def _end_of_comment(value: str, start: int) -> int:
    depth = 0
    for mark in re.compile(r'\\.|"[^"()\\]*"|[()"]', re.DOTALL).finditer(value, start):
        # Servers copy the envelope's sender into comments, and a quoted one can hold a closing bracket.
        if mark[0] == '"':
            break
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if not depth:
            return mark.end()
    raise Malformed


def _result(clause: str) -> Result:
    pairs, at = [], 0
    while pair := _PAIR.match(clause, at):
        pairs.append((pair[1], pair[2]))
        at = pair.end()
    if not pairs or len(dict(pairs)) < len(pairs):
        raise Malformed
    return Result(*pairs[0], dict(pairs[1:]))
