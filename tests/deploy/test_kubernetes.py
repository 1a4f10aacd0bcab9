import base64
import secrets
import subprocess
import tomllib

import pytest
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.deploy.dockerfile import image_settings
from tests.deploy.programs import program, run, running
from tests.deploy.shipped import CLOSING_SECS, check_settings, prepared
from tests.support.waiting import free_port, until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return prepared("kubernetes", tmp_path_factory.mktemp("kubernetes"))


@pytest.fixture
def kubectl(tmp_path):
    """The command for a real API server. It has no nodes, so it checks and stores, and runs nothing."""
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token, key = free_port(), secrets.token_hex(16), tmp_path / "accounts.key"
    (tmp_path / "tokens").write_text(f"{token},admin,1,system:masters\n")
    pem = (
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    key.write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*pem))
    etcd = [f"--listen-client-urls={store}", f"--advertise-client-urls={store}", f"--listen-peer-urls={peer}"]
    server = [
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        "--cert-dir=.",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--token-auth-file=tokens",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--service-account-issuer=https://127.0.0.1",
    ]
    command = [program("kubectl"), f"--server=https://127.0.0.1:{port}", f"--token={token}"]
    command += [f"--certificate-authority={tmp_path}/apiserver.crt", f"--cache-dir={tmp_path}/cache"]
    command += ["--kubeconfig=/dev/null"]
    with (
        running(tmp_path / "etcd.log", program("etcd"), *etcd, cwd=tmp_path, env={}),
        running(tmp_path / "server.log", program("kube-apiserver"), *server, cwd=tmp_path, env={}) as process,
    ):

        def ready():
            assert process.poll() is None, (tmp_path / "server.log").read_text()
            return (
                subprocess.run([*command, "get", "--raw=/readyz"], capture_output=True, env={}).returncode
                == 0
            )

        until(ready, 90)
        yield command


def test_an_api_server_takes_every_object_under_the_restricted_policy(folder, kubectl):
    # A pod template that breaks the namespace's policy draws only a warning.
    run(*kubectl, "apply", "--kustomize", folder, "--validate=strict", "--warnings-as-errors", env={})


def test_a_pods_settings_are_valid_and_it_has_time_to_drain(folder, tmp_path):
    rendered = yaml.safe_load_all(run(program("kubectl"), "kustomize", folder))
    objects = {(item["kind"], item["metadata"]["name"]): item for item in rendered}
    pod = objects["Deployment", "laneway"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    files = objects["ConfigMap", volumes["config"]["configMap"]["name"]]["data"]
    secret = objects["Secret", volumes["secrets"]["secret"]["secretName"]]["data"]
    files |= {name: base64.b64decode(value).decode() for name, value in secret.items()}
    home = image_settings()["LANEWAY_HOME"]
    for mount in container["volumeMounts"]:
        if mount["mountPath"].startswith(home):
            (tmp_path / mount["mountPath"].removeprefix(f"{home}/")).write_text(files[mount["subPath"]])
    check_settings(tmp_path, image_settings())

    settings = tomllib.loads(files["config.toml"])
    drain_secs = (
        container["lifecycle"]["preStop"]["sleep"]["seconds"] + settings["lanes"]["shutdown_grace_secs"]
    )
    assert pod["terminationGracePeriodSeconds"] >= drain_secs + CLOSING_SECS
    [rule] = objects["Ingress", "laneway"]["spec"]["rules"]
    assert settings["gateway"]["public_url"] == f"https://{rule['host']}"
