import stat
import subprocess

from tests.deploy.shipped import prepared


def test_secrets_are_private_new_each_time_and_never_replaced(tmp_path):
    folder, other = (prepared("compose", tmp_path / name) for name in "ab")
    keys = (folder / "secrets/laneway.env").read_text()
    shared = set(keys.splitlines()) & set((other / "secrets/laneway.env").read_text().splitlines())
    assert shared == {"OPENAI_API_KEY="}
    assert stat.S_IMODE((folder / "secrets").stat().st_mode) == 0o700

    assert subprocess.run([folder.parent / "make-secrets", folder], capture_output=True).returncode != 0
    assert (folder / "secrets/laneway.env").read_text() == keys
