import os

from tests.standins.openai_server import API_KEY

FILES = {
    "top.py": "import os\n",
    "src/a.py": b"\xef\xbb\xbfimport re\r\nTotal = 1\r\n",
    "src/deep/b.js": "let total",
    "src/image.png": b"total\0",
    "src/.git/config": "total",
}


def test_glob_lists_what_matches(caller):
    caller.has(FILES)
    assert caller.does("glob", pattern="*") == "src/\ntop.py"
    assert caller.does("glob", pattern="**/*.{py,js}") == "src/a.py\nsrc/deep/b.js\ntop.py"
    assert caller.does("glob", pattern="src/*/?.js") == "src/deep/b.js"
    assert "braces" in caller.is_refused("glob", pattern="{a,b}" * 30)


def test_grep_reads_text_files_and_passes_over_the_rest(caller):
    os.mkfifo(caller.has(FILES).with_name("pipe"))
    assert caller.does("grep", pattern="(?i)total") == "src/a.py:2:Total = 1\nsrc/deep/b.js:1:let total"
    assert caller.does("grep", pattern="^import re$", path="src", glob="*.py") == "src/a.py:1:import re"
    assert "not a valid regular expression" in caller.is_refused("grep", pattern="(")


def test_grep_leaves_no_part_of_a_secret_where_it_cuts_a_line(caller):
    caller.has({"a": f'"{API_KEY}"{"é" * 90}name{"é" * 186}"{API_KEY}"{"é" * 50}'})
    assert caller.does("grep", pattern="name") == f'a:1:…"{"é" * 90}name{"é" * 186}"…'


def test_grep_says_what_it_left_out(caller):
    caller.has({"big": "x" * (2**20 + 1), "many": "again\n" * 9000, "wide": "- " * 4500 + "needle"})
    assert caller.does("grep", pattern="again", path="many").endswith("Narrow the search.]")
    found, note = caller.does("grep", pattern="needle").split("\n")
    assert found.endswith("- - needle")
    assert len(found) < 400
    assert "were not searched: 1" in note
