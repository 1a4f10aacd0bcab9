import os
import shutil
import subprocess

import pytest

from agent_core.skills.protocol import SkillError
from agent_core.workspace.git.arguments import checked


def git(caller, *commands):
    return [caller.does("git", args=command.split()) for command in commands][-1]


@pytest.mark.slow
def test_work_is_committed_branched_and_restored(caller):
    file = caller.has({"a.txt": "one\n"})
    assert "no repository" in caller.is_refused("git", args=["status"])
    assert "/workspace/.git" in git(caller, "init")
    git(caller, "add .", "commit -m first", "switch -c idea")
    caller.has({"a.txt": "two\n", "new/b.txt": "b\n"})
    assert "-one\n+two" in git(caller, "diff")
    git(caller, "add -A")
    caller.does("git", args=["commit", "-m", "--second, on ../b"])
    assert (
        git(caller, "log --format=%s:%an")
        == f"--second, on ../b:{caller.user.name}\nfirst:{caller.user.name}\n"
    )

    git(caller, "switch main")
    assert [(each.name, each.read_text()) for each in caller.folder.iterdir()] == [("a.txt", "one\n")]
    git(caller, "merge idea", "mv new/b.txt c.txt")
    file.write_text("spoilt")
    git(caller, "restore a.txt")
    assert {each.name: each.read_text() for each in caller.folder.iterdir()} == {
        "a.txt": "two\n",
        "c.txt": "b\n",
    }


@pytest.mark.slow
def test_a_stash_and_a_conflict_reach_the_files(caller):
    file = caller.has({"a.txt": "one\n"})
    git(caller, "init", "git add .", "commit -m first")
    file.write_text("stashed\n")
    git(caller, "stash")
    assert file.read_text() == "one\n"
    file.write_text("committed\n")
    git(caller, "commit -am second")
    assert "CONFLICT" in caller.is_refused("git", args=["stash", "pop"])
    assert "<<<<<<<" in file.read_text()


def test_nothing_in_the_workspace_makes_git_run_a_program_or_look_outside(caller, roots, tmp_path):
    ran, script = tmp_path / "ran", tmp_path / "script"
    script.write_text(f"#!/bin/sh\n: > {ran}\n")
    script.chmod(0o755)
    config = f'[core]\nfsmonitor = {script}\n[filter "x"]\nclean = {script}\n[diff "x"]\ncommand = {script}\n'
    caller.has({"inner/a.txt": "a", ".gitattributes": "* filter=x diff=x", ".gitconfig": config})
    for folder in (caller.folder, caller.folder / "inner"):
        subprocess.run(["git", "init", "-q", folder], check=True, capture_output=True)
        (folder / ".git/config").write_text(config)
        (folder / ".git/hooks").mkdir(exist_ok=True)
        (folder / ".git/hooks/pre-commit").symlink_to(script)
    (caller.folder / "link").symlink_to(roots / "outside")
    os.mkfifo(caller.folder / ".gitignore")

    git(caller, "init", "add -A", "commit -m all", "status", "show")
    assert git(caller, "ls-files").split() == [".gitattributes", ".gitconfig", "inner/a.txt"]
    assert "did not match" in caller.is_refused("git", args=["add", "link/note.txt"])
    assert "plain paths" in caller.is_refused("git", args=["diff", str(roots / "outside/note.txt"), "inner"])
    assert not ran.exists()


def test_a_restore_does_not_write_through_a_link(caller):
    file = caller.has({"a": "tracked", "folder/b": "tracked", "notes/b": "precious"})
    git(caller, "init", "add a folder")
    shutil.rmtree(caller.folder / "folder")
    (caller.folder / "folder").symlink_to("notes")
    file.unlink()
    file.symlink_to("notes/b")
    assert "folder is a link" in caller.is_refused("git", args=["restore", "."])
    assert file.is_symlink()
    git(caller, "restore a")
    assert (file.read_text(), (caller.folder / "notes/b").read_text()) == ("tracked", "precious")


@pytest.mark.slow
def test_a_command_that_would_pass_the_cap_is_refused_and_loses_nothing(caller):
    file = caller.has({"a": "small"})
    git(caller, "init", "add .", "commit -m first")
    file.write_text("0" * 900_000)
    git(caller, "stash")
    caller.has({"noise": os.urandom(1_300_000)})
    for command in (["stash", "pop"], ["add", "noise"]):
        assert "is full" in caller.is_refused("git", args=command)
    assert git(caller, "status -s") == "?? noise\n"
    (caller.folder / "noise").unlink()
    git(caller, "stash pop")
    assert file.read_text() == "0" * 900_000


@pytest.mark.parametrize(
    "command",
    [
        "",
        "push",
        "config core.editor x",
        "-c core.pager=x log",
        "log --output=file",
        "log --outp=file",
        "log -n -- --output=file",
        "log --format=%<(999999999)%s",
        "diff --no-index a b",
        "diff -- ../a b",
        "diff -Ofile",
        "ls-files -o :(top)../",
        "blame -Sfile a",
        "commit -F file",
        "commit -aS",
        "merge -s program",
        "init --template=folder",
        "status --help",
    ],
)
def test_other_commands_options_and_paths_are_refused(command):
    with pytest.raises(SkillError, match=r"must be one of|is not allowed|plain paths"):
        checked(command.split())
