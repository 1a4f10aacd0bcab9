"""Which git commands and options may be used. Whatever is not named here is refused."""

import re
from collections.abc import Iterator

from agent_core.cuts import clip
from agent_core.skills.protocol import Effect, SkillError

MAX_CHARS = 32_000
DIFF = (
    r"-p --patch -s --no-patch -w -M -U\d{1,4} --unified=\d{1,4} --stat --shortstat --numstat --summary "
    r"--name-only --name-status --word-diff --no-color"
)
# A format takes no brackets: they give widths, which have overflowed in git.
LOG = (
    rf"{DIFF} -n -n?\d+ --max-count=\d+ --skip=\d+ --oneline --graph --all --decorate --reverse --follow "
    r"--first-parent --no-merges --since=.* --until=.* --author=.* --grep=.* -S.+ --format=[^(]* "
    r"--pretty=[^(]* --date=(short|iso|relative)"
)
READING = {
    "status": r"-s -b -sb --short --branch --porcelain --ignored -u(all|no)?",
    "diff": rf"{DIFF} --cached --staged --check",
    "log": LOG,
    "show": LOG,
    "blame": r"-w -s -L -L\d+,\d+",
    "ls-files": r"-c -d -m -o --cached --deleted --modified --others --exclude-standard",
}
CHANGING = {
    "init": r"-q -b --initial-branch=.+",
    "add": r"-A -u -f -v -N --all --update --force",
    "commit": r"-a -q --all --message=.* --amend --no-edit --allow-empty",
    "branch": r"-a -v -d -D -m -M --all --list --delete --move --show-current",
    "switch": r"-c -C -f -q --create --detach --discard-changes",
    "checkout": r"-b -B -f -q --detach --ours --theirs",
    "restore": r"-S -W -s --staged --worktree --source=.+ --ours --theirs",
    "reset": r"-q --soft --mixed --hard",
    "rm": r"-r -f -rf -q --cached --force",
    "mv": r"-f",
    "tag": r"-a -d -f -l -n --list --delete --message=.*",
    "merge": r"--ff-only --no-ff --squash --no-edit --no-commit --abort --message=.*",
    "revert": r"-n --no-edit --no-commit --abort --continue",
    "cherry-pick": r"-n -x --no-commit --abort --continue",
    "stash": r"-u -q --include-untracked --stat --message=.*",
}
OPTIONS = READING | CHANGING


def checked(arguments: list[str]) -> list[str]:
    """Every word is checked alike, wherever it stands, so it does not matter which git takes for a value."""
    if sum(len(word) + 1 for word in arguments) > MAX_CHARS or any("\0" in word for word in arguments):
        raise SkillError(f"The arguments have up to {MAX_CHARS} characters, and no NUL.")
    command, *rest = _without_the_program(arguments)
    if command not in OPTIONS:
        raise SkillError(f"The first argument must be one of: {', '.join(OPTIONS)}.")
    allowed = OPTIONS[command].split()
    words = list(_with_messages_joined(rest) if "--message=.*" in allowed else rest)
    for word in words:
        # After a colon, git reads a path by other rules.
        if word.startswith(("/", ":")) or (".." in word.split("/") and not word.startswith("--message=")):
            raise SkillError(f"{clip(word, 200)}: give plain paths from the top of the workspace.")
        if word.startswith("-") and not re.fullmatch("|".join(["--", *allowed]), word, re.DOTALL):
            names = dict.fromkeys(re.findall(r"(?<!\S)-[\w-]+=?", OPTIONS[command]))
            raise SkillError(f"{clip(word, 200)} is not allowed. git {command} takes: {' '.join(names)}")
    return [command, *words]


def effect_of(arguments: list[str]) -> Effect:
    command, *rest = words = _without_the_program(arguments)
    lists = command in ("branch", "tag") and set(rest) <= {"-a", "-v", "-l", "--list", "--show-current"}
    return "read" if command in READING or lists or words[:2] == ["stash", "list"] else "local"


def _without_the_program(arguments: list[str]) -> list[str]:
    return (arguments[1:] if arguments[:1] == ["git"] else arguments) or [""]


def _with_messages_joined(words: list[str]) -> Iterator[str]:
    remaining = iter(words)
    for word in remaining:
        if word == "-am":
            yield "-a"
        yield f"--message={next(remaining, '')}" if word in ("-m", "-am", "--message") else word
