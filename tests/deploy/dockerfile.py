"""Reads the Dockerfile, and carries its steps out in a folder, for machines with no container engine."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from agent_core.store.programs import install_program
from tests.deploy.programs import run
from tests.support.deployment import ROOT

IMAGE_PATH = re.compile(r"(?<![\w/.])/(?=opt/|src\b|etc/laneway)")


def instructions():
    text = re.sub(r"(?m)^#.*\n", "", (ROOT / "Dockerfile").read_text()).replace("\\\n", " ")
    return [tuple(line.split(maxsplit=1)) for line in text.splitlines() if line]


def last(verb):
    return dict(instructions())[verb]


def image_settings():
    return {name: value for name, value in _variables(last("ENV")).items() if name.startswith("LANEWAY_")}


def _variables(text):
    return dict(word.split("=", 1) for word in shlex.split(text))


@dataclass
class Replay:
    """`root` stands for the image's file system, and conda-forge's Python for the base image's."""

    root: Path
    variables: dict = field(default_factory=dict)
    workdir: Path | None = None
    stage: str = ""

    def build(self):
        version = re.match(r"python:(\d+\.\d+)", instructions()[0][1])[1]
        self._base_path = f"{install_program('python', f'python={version}').parent}:{os.defpath}"
        steps = {
            "FROM": self._from,
            "ENV": self._env,
            "WORKDIR": self._workdir,
            "COPY": self._copy,
            "RUN": self._run,
        }
        for verb, text in instructions():
            if verb not in ("USER", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT", "CMD"):
                steps[verb](text)
        return self

    def _inside(self, text):
        return IMAGE_PATH.sub(f"{self.root}/", text)

    def _from(self, text):
        # Each stage starts empty at the same path, since a venv records where it was made.
        if self.stage:
            self.root.rename(self.root.with_name(self.stage))
        self.root.mkdir()
        self.stage = text.partition(" AS ")[2]
        self.workdir, self.variables = self.root, {"PATH": self._base_path}

    def _env(self, text):
        self.variables |= _variables(self._inside(text).replace("$PATH", self.variables["PATH"]))

    def _workdir(self, text):
        self.workdir = Path(self._inside(text))
        self.workdir.mkdir(parents=True)

    def _copy(self, text):
        *sources, target = text.split()
        target = self.workdir / self._inside(target)
        if sources[0].startswith("--from="):
            origin = self.root.with_name(sources.pop(0).removeprefix("--from="))
        else:
            origin = ROOT
            admitted = (ROOT / ".dockerignore").read_text().splitlines()
            assert all(f"!{source.rstrip('/')}" in admitted for source in sources), text
        for source in (origin / source.lstrip("/") for source in sources):
            if source.is_dir():
                shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
            else:
                shutil.copy(source, target)

    def _run(self, text):
        # The machine's own settings tell pip where its index is.
        ambient = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        ambient["TMPDIR"] = str(self.root.parent)
        run("sh", "-c", self._inside(text), cwd=self.workdir, env=ambient | self.variables)
