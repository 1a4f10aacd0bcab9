import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.deploy.shipped import DEPLOY
from tests.support.deployment import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
EXTRAS = [PROJECT["optional-dependencies"][name] for name in ("discord", "email", "slack", "traces")]
WANTED = {
    "requirements.txt": PROJECT["dependencies"] + [each for extra in EXTRAS for each in extra],
    "build-requirements.txt": PYPROJECT["build-system"]["requires"],
}


@pytest.mark.parametrize("file", WANTED)
def test_the_pins_fit_pyproject_and_name_no_host(file):
    text = (DEPLOY / "image" / file).read_text()
    pins = dict(re.findall(r"(?m)^([\w.-]+)==(\S+).*\\\n +--hash=sha256:", text))
    for wanted in map(Requirement, WANTED[file]):
        pinned = pins.get(canonicalize_name(wanted.name))
        assert pinned, f"{wanted} is not pinned. Run scripts/pin."
        assert pinned in wanted.specifier, f"{wanted} is pinned at {pinned}. Run scripts/pin."
    assert "://" not in text
