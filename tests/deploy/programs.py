"""The real tools that read the deployment's files."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from agent_core.store.programs import cache_folder, exclusively, install_program

SPECS = {
    "caddy": "caddy=2.11",
    "docker-compose": "docker-compose=5",
    "etcd": "etcd",
    "kube-apiserver": "kubernetes-server=1.34",
    "kubectl": "kubernetes-client=1.34",
    "prometheus": "prometheus",
}


def program(name):
    return _promtool() if name == "promtool" else install_program(name, SPECS[name])


def run(*command, **options):
    ended = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


@contextmanager
def running(log_file, *command, **options):
    with log_file.open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def _promtool():
    """conda-forge's Prometheus comes without it, so Debian's is unpacked. That needs no root."""
    if on_path := shutil.which("promtool"):
        return Path(on_path)
    assert shutil.which("apt-get"), "Put promtool on PATH."
    cached = cache_folder() / "promtool"
    cached.parent.mkdir(parents=True, exist_ok=True)
    with exclusively(cached.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
        if not cached.exists():
            (Path(scratch) / "lists/partial").mkdir(parents=True)
            apt = ["apt-get", "-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}"]
            run(*apt, "update")
            run(*apt, "download", "prometheus", cwd=scratch)
            run("dpkg-deb", "--extract", *Path(scratch).glob("*.deb"), scratch)
            unpacked = Path(scratch) / "usr/bin/promtool"
            assert unpacked.exists(), "This system's prometheus package has no promtool. Put one on PATH."
            unpacked.rename(cached)
    return cached
