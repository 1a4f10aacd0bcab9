import threading
from contextlib import suppress

import pytest

from agent_core.kits.workspace import check
from agent_core.settings import CoreSettings
from agent_core.workspace.desk import write
from agent_core.workspace.tree import Tree, Unfit
from tests.support.workspace import Caller


def test_no_path_or_link_leads_out(caller, roots):
    outside = roots / "outside"
    caller.has({"a.txt": "a"})
    (caller.folder / "folder").symlink_to(outside)
    (caller.folder / "file").symlink_to("../" * 20 + str(outside / "note.txt"))
    (caller.folder / "dangling").symlink_to(outside / "new.txt")
    for path in (str(outside / "note.txt"), "folder/note.txt", "file", "dangling", "../../config.toml"):
        assert "outside the workspace" in caller.is_refused("file_read", path=path)
        assert "outside the workspace" in caller.is_refused("file_write", path=path, content="x")
    assert "outside" in caller.is_refused("file_edit", path="file", old_text="private", new_text="x")
    assert "outside" in caller.is_refused("glob", pattern="folder/*")
    assert "outside" in caller.is_refused("grep", pattern="private", path="folder")
    assert caller.does("grep", pattern="private") == "[No matches]"
    assert [(file.name, file.read_text()) for file in outside.iterdir()] == [
        ("note.txt", "private to outside\n")
    ]


def test_links_that_stay_inside_are_followed(caller):
    file = caller.has({"real/a.txt": "old"})
    (caller.folder / "near").symlink_to("real")
    (caller.folder / "far").symlink_to("/workspace/near/a.txt")
    (caller.folder / "loop").symlink_to("loop")
    caller.does("file_write", path="far", content="new")
    assert file.read_text() == "new"
    assert "too many links" in caller.is_refused("file_read", path="loop")


def test_a_folder_that_keeps_turning_into_a_link_leads_nowhere(tmp_path):
    inside, outside = tmp_path / "inside", tmp_path / "outside"
    for folder in (inside / "real", outside):
        folder.mkdir(parents=True)
        (folder / "note").write_text(folder.name)
    (inside / "link").symlink_to(outside)
    done, seen, tree = threading.Event(), set(), Tree(str(inside), "/workspace")

    def swap():
        while not done.is_set():
            for name in ("real", "link"):
                (inside / name).rename(inside / "either").rename(inside / name)

    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        tries = 0
        while (tries := tries + 1) < 3000 or not seen:
            with suppress(Unfit, OSError), tree.locate("either/note") as place:
                seen.add(place.read(100))
    finally:
        done.set()
        swapper.join()
    assert seen == {b"real"}


def test_a_write_goes_to_the_folder_that_was_checked(tmp_path):
    (tmp_path / "inside/folder").mkdir(parents=True)
    (tmp_path / "outside").mkdir()
    tree = Tree(str(tmp_path / "inside"), "/workspace")
    with tree.locate("folder/note") as place:
        (tmp_path / "inside/folder").rename(tmp_path / "inside/moved")
        (tmp_path / "inside/folder").symlink_to(tmp_path / "outside")
        place.draft("draft", b"x").move_to(place)
    with pytest.raises(Unfit, match="outside"):
        write(tree, "folder/note", b"y")
    assert (tmp_path / "inside/moved/note").read_text() == "x"
    assert list((tmp_path / "outside").iterdir()) == []


def test_further_roots_are_for_owners_and_keep_their_mode(site, caller, roots):
    manual, new = str(roots / "manuals/note.txt"), roots / "project" / caller.user.name
    assert caller.does("file_read", path=manual) == "private to manuals\n"
    assert caller.does("glob", pattern=f"{roots}/manuals/*") == manual
    assert "read-only" in caller.is_refused("file_write", path=manual, content="x")
    roundabout = f"{roots}/project/../manuals/note.txt"
    assert "outside" in caller.is_refused("file_write", path=roundabout, content="x")
    caller.does("file_write", path=str(new), content="owner's")

    member = Caller(site, role="member")
    assert "outside" in member.is_refused("file_read", path=manual)
    assert "outside" in member.is_refused("grep", pattern=".", path=manual)
    assert "outside" in member.is_refused("file_write", path=str(new), content="member's")
    assert new.read_text() == "owner's"


@pytest.mark.parametrize(
    "root", ["", "home", "home/plugins", "volume/someone", "link", "manuals/inner", "absent", "secrets"]
)
def test_a_root_that_would_show_too_much_is_a_fault(tmp_path, root):
    for folder in ("home/plugins", "volume/someone", "manuals/inner", "secrets"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "link").symlink_to("home")
    (tmp_path / "home/.env").symlink_to(tmp_path / "secrets/env")
    workspace = {
        "folder": str(tmp_path / "volume"),
        "read_only_roots": [str(tmp_path / "manuals")],
        "writable_roots": [str(tmp_path / root)],
    }
    faults = check(CoreSettings(workspace=workspace), tmp_path / "home")
    assert [fault.key for fault in faults] == ["workspace.writable_roots"]
