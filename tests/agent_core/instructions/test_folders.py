import os

import pytest

from agent_core.errors import LanewayError
from agent_core.instructions.sources import read_source
from tests.agent_core.instructions.packages import names_in, skill_md, write

MIB = 2**20
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(80))


def read_one(folder, files):
    [package] = read_source(str(write(folder, files))).packages
    return package


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("description: Use when: asked", "Use when: asked"),
        ("description:\n  Pairs with\n  another: first this", "Pairs with another: first this"),
        ("description: Wrapped without\nany indent\nlicense: MIT", "Wrapped without any indent"),
        ("description: >-\n  Folded: over\n\n  lines\nargument-hint: [a] [b]", "Folded: over lines"),
        ("description: |\n\tIndented by\n\ttabs", "Indented by tabs"),
        ('description: "Say \\"hi\\"" # a comment\nhint: a: b', 'Say "hi"'),
        ('description: "Deploy" or "ship" it', '"Deploy" or "ship" it'),
        ("description: Posts to #general", "Posts to #general"),
        ("description: [beta]", "[beta]"),
        ("description: no", "no"),
        ('description: JSON\nmetadata:\n  {\n\t"x": {"bins": ["a"],},\n}', "JSON"),
        ("short: &text Shared\ndescription: *text", "Shared"),
        (f"{ALIAS_BOMB}description: Unexpanded", "Unexpanded"),
        ("description: Inert\nx: !!python/object/apply:sys.exit [3]", "Inert"),
        ('description: "Hid\\U000E0041den\\e\\u2028 \\ud83d\\ude00"', "Hidden 😀"),
        ('description: Escape\nx: "\\UFFFFFFFF"', "Escape"),
        ("description: " + "word " * 400, "word " * 204 + "word"),
    ],
    ids=lambda text: text[-20:],
)
def test_front_matter_is_read_as_its_author_meant(tmp_path, written, meant):
    package = read_one(tmp_path, {"SKILL.md": f"---\nname: notes\n{written}\n---\nBody\n---\nname: other"})
    assert (package.name, package.description) == ("notes", meant)


@pytest.mark.parametrize(
    ("written", "name"),
    [("PDF Tools_v2!", "pdf-tools-v2"), ("../../etc", "etc"), ("हिन्दी", "हिन्दी"), ("", "my-folder")],
)
def test_an_untidy_or_missing_name_is_mended_and_noted(tmp_path, written, name):
    package = read_one(tmp_path / "My Folder", {"skill.md": skill_md(written)})
    assert (package.name, list(package.files)) == (name, ["SKILL.md"])
    assert bool(package.notes) == (written != name)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"SKILL.md": "# No front matter"}, "two lines of ---"),
        ({"SKILL.md": "---\nname: bad\ndescription:\n---\n"}, "needs a description"),
        ({"SKILL.md": skill_md("bad").encode("utf-16")}, "not UTF-8"),
        ({"SKILL.md": skill_md("bad", more="x: " + "[" * 20_000 + "\n")}, "nested deeper"),
        ({"SKILL.md": skill_md("bad", "x" * 40_000)}, "32,768 characters"),
        ({"SKILL.md": skill_md("good", "Another.")}, "also called good"),
        ({"big": bytes(4 * MIB + 1)}, "big is larger than the limit of 4 MiB"),
        (dict.fromkeys("abcd", bytes(4 * MIB)), "16 MiB"),
        (dict.fromkeys(map(str, range(1000)), ""), "1,000 files"),
        ({"two\nlines": ""}, "printable"),
    ],
)
def test_one_bad_package_is_named_and_stops_the_rest_unless_it_is_left_out(tmp_path, files, cause):
    write(tmp_path, {"a/SKILL.md": skill_md("good")})
    write(tmp_path / "bad", {"SKILL.md": skill_md("bad")} | files)
    with pytest.raises(LanewayError, match=rf"/bad/SKILL\.md: .*{cause}.* Nothing was installed"):
        names_in(tmp_path)
    assert names_in(tmp_path, path="a") == ["good"]


def test_packages_are_found_at_any_depth_and_can_be_chosen(tmp_path):
    places = {
        "skills/x/a": "alpha",
        ".agents/a": "alpha",
        "b": "beta",
        "b/sample": "inner",
        "node_modules/c": "c",
    }
    write(tmp_path, {f"{place}/SKILL.md": skill_md(name) for place, name in places.items()})
    assert names_in(tmp_path) == ["alpha", "beta"]
    write(tmp_path, {"broken/SKILL.md": ""})
    assert names_in(tmp_path, only=["Beta"]) == ["beta"]
    with pytest.raises(LanewayError, match=r"no package called gamma\. It has: alpha, beta, broken"):
        names_in(tmp_path, only=["beta", "gamma"])


def test_a_file_that_is_named_comes_without_its_neighbours(tmp_path):
    write(tmp_path, {"SKILL (1).md": skill_md("alone"), "taxes.pdf": "private"})
    [package] = read_source(str(tmp_path / "SKILL (1).md")).packages
    assert list(package.files) == ["SKILL.md"]
    assert "Name its folder" in package.notes[0]


def test_links_bring_in_nothing_from_outside_the_package(tmp_path):
    write(tmp_path, {"outside/SKILL.md": skill_md("outside"), "source/sibling": "private"})
    files = {"SKILL.md": skill_md("linked"), "real": "mine", ".env": "private", ".env.example": "KEY="}
    folder = write(tmp_path / "source/linked", files | {".git/config": "private"})
    links = {"file": "../sibling", "folder": tmp_path / "outside", "loop": "loop", "self": "."}
    for name, target in (links | {"git": ".git/config", "env": ".env", "inside": "real"}).items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe")
    (tmp_path / "source/away").symlink_to(tmp_path / "outside")

    source = read_source(str(tmp_path / "source"))
    [package] = source.packages
    assert set(package.files) == {"SKILL.md", "real", "inside", ".env.example"}
    assert package.files["inside"] == b"mine"
    assert {note.split()[0] for note in package.notes} == {*links, "git", "env", ".env", "pipe"}
    assert source.notes == ["away is a link to elsewhere, and was not followed."]
    for path in ("away", "away/SKILL.md", "../outside"):
        with pytest.raises(LanewayError, match="inside the source"):
            names_in(tmp_path / "source", path=path)

    (folder / "SKILL.md").unlink()
    (folder / "SKILL.md").symlink_to(tmp_path / "outside/SKILL.md")
    for named in (folder, folder / "SKILL.md"):
        with pytest.raises(LanewayError, match="not a file inside the package"):
            names_in(named)
