import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_core.workspace.texts import edited
from tests.standins.openai_server import API_KEY, call
from tests.support.mcp_client import list_tools
from tests.support.workspace import Caller

BOM = b"\xef\xbb\xbf"


def test_a_file_is_written_into_a_private_folder_and_read_back(caller):
    assert not caller.folder.exists()
    caller.does("file_write", path="notes/día.txt", content="one\ntwo")
    assert caller.does("file_read", path="/workspace/notes/../notes/día.txt") == "one\ntwo"
    assert stat.S_IMODE(caller.folder.stat().st_mode) == 0o700
    assert not {"shell", "code_run"} & set(list_tools(caller.user)), "they are off until enabled"


def test_names_that_differ_only_in_case_have_different_folders(site, caller):
    caller.has({"mine.txt": "mine"})
    twin = Caller(site, name=caller.user.name.upper())
    assert "no such file" in twin.is_refused("file_read", path="mine.txt")
    assert "outside" in twin.is_refused("file_read", path=f"../{caller.folder.name}/mine.txt")
    assert twin.folder.name.lower() != caller.folder.name.lower()


def test_a_mask_is_never_written_over_what_it_hides(caller):
    file = caller.has({"app.env": f"KEY={API_KEY}\nPORT=\t1\n"})
    seen = caller.does("file_read", path="app.env")
    assert "not shown" in caller.is_refused("file_write", path="app.env", content=seen.replace("1", "2"))
    assert "not shown" in caller.is_refused("file_edit", path="app.env", old_text=seen, new_text="")
    assert "tabs" in caller.is_refused("file_edit", path="app.env", old_text="PORT=  1", new_text="")
    caller.does("file_edit", path="app.env", old_text="\t1", new_text="2")
    assert file.read_text() == f"KEY={API_KEY}\nPORT=2\n"
    caller.does("file_write", path="new/app.env.example", content=seen)


def test_a_long_file_is_paged_without_loss(caller):
    lines = [f"line {number}\n" for number in range(1, 5001)]
    caller.has({"long.txt": "".join(lines), "wide.txt": "x" * 50_000 + "\nnext"})
    first, _, note = caller.does("file_read", path="long.txt").rpartition("[")
    rest = caller.does("file_read", path="long.txt", offset=int(note.partition("offset=")[2][:-2]))
    assert first + rest == "".join(lines)
    assert caller.does("file_read", path="long.txt", offset=7, limit=1).startswith("line 7\n[Lines 7 to 7 of")
    assert "only 5000 lines" in caller.is_refused("file_read", path="long.txt", offset=5001)
    assert caller.does("file_read", path="wide.txt").endswith("Go on with offset=2.]")


def test_a_line_is_scrubbed_before_it_is_cut(caller):
    caller.has({"wide.txt": "x" * 31_790 + API_KEY + "x" * 500})
    assert "x[redacted]… [500 more" in caller.does("file_read", path="wide.txt")


def test_a_file_with_crlf_and_a_bom_edits_like_any_other_and_keeps_its_form(caller):
    file = caller.has({"run.bat": BOM + b"one\r\ntwo\r\nthree\r\n"})
    file.chmod(0o750)
    assert caller.does("file_read", path="run.bat") == "one\ntwo\nthree\n"
    caller.does("file_edit", path="run.bat", old_text="one\ntwo", new_text="1\n2\n2b")
    assert file.read_bytes() == BOM + b"1\r\n2\r\n2b\r\nthree\r\n"
    assert stat.S_IMODE(file.stat().st_mode) == 0o750


@given(*[st.lists(st.sampled_from(["a", "é", "\n", "\r\n"])).map("".join)] * 3)
def test_an_edit_leaves_mixed_line_endings_around_it_alone(before, inside, after):
    data = f"{before}<{inside}>{after}".encode()
    old = f"<{inside}>".replace("\r\n", "\n")
    assert edited(data, old, "new", False, 10**6) == (f"{before}new{after}".encode(), 1)


def test_an_edit_that_is_unclear_changes_nothing(caller):
    file = caller.has({"a.txt": "cat cat"})
    assert "more than once" in caller.is_refused("file_edit", path="a.txt", old_text="cat", new_text="dog")
    assert "not in it" in caller.is_refused("file_edit", path="a.txt", old_text="cow", new_text="dog")
    assert file.read_text() == "cat cat"
    caller.does("file_edit", path="a.txt", old_text="cat", new_text="dog", replace_all=True)
    assert file.read_text() == "dog dog"


def test_edits_of_one_file_in_one_step_all_take_effect(caller, model):
    file = caller.has({"a.txt": "a b c d e f"})
    edits = [("file_edit", {"path": "a.txt", "old_text": old, "new_text": old.upper()}) for old in "abcdef"]
    model.on("edit", call(*edits))
    caller.user.ask("edit")
    assert file.read_text() == "A B C D E F"


def test_a_reader_of_the_old_file_never_sees_the_new_one(caller):
    with caller.has({"a.txt": "old"}).open() as reader:
        caller.does("file_write", path="a.txt", content="new")
        assert reader.read() == "old"
    assert [file.name for file in caller.folder.iterdir()] == ["a.txt"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("pipe", "not a regular file"), (".", "a folder"), ("a\0b", "NUL"), ("n" * 300, "too long")],
    ids=["fifo", "folder", "nul", "long"],
)
def test_what_is_not_a_file_is_refused(caller, path, cause):
    os.mkfifo(caller.has({"a.txt": ""}).with_name("pipe"))
    assert cause in caller.is_refused("file_read", path=path)
    assert cause in caller.is_refused("file_write", path=path, content="x")


def test_binary_and_oversized_files_are_refused_by_name(caller):
    caller.has({"wide.txt": "text".encode("utf-16"), "big.txt": "x" * (2**20 + 1), "a.txt": "x" * 2000})
    assert "UTF-8" in caller.is_refused("file_read", path="wide.txt")
    assert "larger than" in caller.is_refused("file_read", path="big.txt")
    growing = {"old_text": "x", "new_text": "y" * 1000, "replace_all": True}
    assert "larger than" in caller.is_refused("file_edit", path="a.txt", **growing)


def test_a_full_workspace_takes_no_more_but_can_shrink(caller):
    caller.has({"a": "x" * 2**20, "b": "y" + "x" * (2**20 - 1)})
    assert "is full" in caller.is_refused("file_write", path="new/c", content="")
    assert not (caller.folder / "new").exists()
    caller.does("file_write", path="a", content="small")
    caller.does("file_write", path="new/c", content="fits")
