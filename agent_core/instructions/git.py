"""Fetches one commit's files. Nothing in the repository is run, and nothing is asked of the terminal."""

import os
import resource
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from agent_core.errors import InvalidInput, LanewayError, SetupError, TooLarge
from agent_core.instructions.address import PROTOCOLS, Address
from agent_core.instructions.folders import MAX_ENTRIES, MIB, real_path

MAX_REPOSITORY_BYTES = 512 * MIB
# The operator's own configuration gives keys, proxies and certificates. These override the rest of it.
CONFIG = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "credential.interactive=false",
    "fetch.recurseSubmodules=false",
    "fetch.unpackLimit=1",  # one file, which the limit on a file's size then bounds
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
)
VARIABLES = {
    "GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS),
    "GIT_ASKPASS": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
}
KEPT_VARIABLES = ("GIT_SSH", "GIT_SSL_", "GIT_CONFIG_", "GIT_EXEC_PATH")
# This outranks the repository's own attributes, which could name a filter program.
ATTRIBUTES = "* -filter -text -ident -working-tree-encoding\n"


class FetchFailed(LanewayError):
    code = "fetch_failed"


@dataclass(frozen=True)
class Checkout:
    root: Path
    path: str
    commit: str


@contextmanager
def check_out(address: Address, ref: str, path: str, timeout_secs: float) -> Iterator[Checkout]:
    if not shutil.which("git"):
        raise SetupError("Installing from a git address needs git. Install it, or name a folder.")
    if ref and address.page:
        raise InvalidInput("The address names a ref already. Give the repository's own address with --ref.")
    with TemporaryDirectory(prefix="laneway-") as scratch:
        # A package at the top of a repository takes its name from this folder, if it has none.
        name = address.shown.replace(":", "/").rpartition("/")[2].removesuffix(".git")
        root = real_path(Path(scratch)) / (name.strip(".")[:100] or "repository")
        git = _Git(address, root, timeout_secs)
        if address.page:
            ref = git.ref_that_starts(address.page)
            path = str(Path(address.page.removeprefix(ref).lstrip("/"), path))
        commit = git.fetch(ref or "HEAD")
        git.write_files(commit, path)
        yield Checkout(root, path, commit)


class _Git:
    def __init__(self, address: Address, root: Path, timeout_secs: float) -> None:
        self._address = address
        self._root = root
        self._timeout_secs = timeout_secs
        self._deadline = time.monotonic() + timeout_secs
        root.mkdir()
        self._run("init", "--quiet", "--template=")
        (root / ".git/info").mkdir(exist_ok=True)
        (root / ".git/info/attributes").write_text(ATTRIBUTES)

    def ref_that_starts(self, page: str) -> str:
        """The longest branch or tag that does, or else the first part, which may be a commit."""
        lines = self._run("ls-remote", "--heads", "--tags", "--", self._address.url).splitlines()
        refs = (line.split("/", 2)[-1] for line in lines)
        starting = (ref for ref in refs if f"{page}/".startswith(f"{ref}/"))
        return max(starting, key=len, default=page.partition("/")[0])

    def fetch(self, ref: str) -> str:
        if ref.startswith(("-", "+", "^")) or not set(ref).isdisjoint(":* "):
            raise InvalidInput("A ref is a branch, a tag or a commit's full id.")
        try:
            self._run("fetch", "--quiet", "--depth=1", "--no-tags", "--", self._address.url, ref)
        except FetchFailed:
            # git's own words do not name this cause.
            if any(
                pack.stat().st_size >= MAX_REPOSITORY_BYTES for pack in self._root.glob(".git/objects/pack/*")
            ):
                raise TooLarge(
                    f"{self._address.shown} is larger than the limit of {MAX_REPOSITORY_BYTES // MIB} MiB. "
                    "Clone it yourself, and name the folder."
                ) from None
            raise
        return self._run("rev-parse", "--verify", "FETCH_HEAD^{commit}").strip()

    def write_files(self, commit: str, path: str) -> None:
        """Sizes are added up first, since a small download can unpack into any amount."""
        rows = self._run("ls-tree", "-rlz", commit, "--", path).split("\0", MAX_ENTRIES + 1)[:-1]
        if not rows:
            raise InvalidInput(f"{self._address.shown} has no files at {path}.")
        size = sum(int(size) for row in rows if (size := row.split()[3]).isdigit())
        if len(rows) > MAX_ENTRIES or size > MAX_REPOSITORY_BYTES:
            raise TooLarge(
                f"{self._address.shown} passes the limit of {MAX_ENTRIES:,} files or "
                f"{MAX_REPOSITORY_BYTES // MIB} MiB. Name a part of it with --path."
            )
        self._run("checkout", "--quiet", commit, "--", path)

    def _run(self, *arguments: str) -> str:
        # A credential helper would save the address's password.
        config = [*CONFIG, *(["credential.helper="] if self._address.credentials else [])]
        with TemporaryFile() as output, TemporaryFile() as errors:
            process = subprocess.Popen(
                ["git", *(word for setting in config for word in ("-c", setting)), *arguments],
                cwd=self._root,
                env=_environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,  # with no terminal, ssh cannot ask either
                preexec_fn=_limit_file_size,
            )
            self._wait(process)
            if process.returncode:
                errors.seek(0)
                words = self._address.scrub(errors.read(MIB).decode(errors="replace")).split()
                raise FetchFailed(f"git cannot fetch {self._address.shown}: {' '.join(words)[:500]}")
            output.seek(0)
            return os.fsdecode(output.read())

    def _wait(self, process: subprocess.Popen[bytes]) -> None:
        try:
            process.wait(self._deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            raise FetchFailed(
                f"git did not fetch {self._address.shown} in {self._timeout_secs:g} seconds. See --timeout."
            ) from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def _environment() -> dict[str, str]:
    """Without Laneway's secrets, or the variables that would point git at another repository."""
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith(KEPT_VARIABLES) or not name.startswith(("GIT_", "LANEWAY_"))
    } | VARIABLES


def _limit_file_size() -> None:
    with suppress(ValueError):  # the limit is lower already
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_REPOSITORY_BYTES, MAX_REPOSITORY_BYTES))
