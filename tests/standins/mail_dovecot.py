"""A real Dovecot on loopback, with one account whose mail is kept in a Maildir."""

import datetime
import grp
import imaplib
import ipaddress
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.waiting import free_port, until

ADDRESS, PASSWORD = "agent@bot.example", "mailbox-pässword"
CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl = {ssl}
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:{root}/mail
rawlog_dir = {root}/commands
mail_fsync = never
mail_max_userip_connections = 50
passdb {{
  driver = passwd-file
  args = {root}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


def write_certificate(file):
    """A key, and a certificate for 127.0.0.1 that is its own authority."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Test mail server")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    file.write_bytes(
        certificate.public_bytes(pem) + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )


class Dovecot:
    def __init__(self, idle=True, tls=True):
        self.port, self.tls_port = free_port(), free_port() if tls else 0
        self._idle = idle
        self._numbers = itertools.count()
        # Dovecot will not touch mail as root.
        self._user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")

    def __enter__(self):
        program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")
        assert program, "This test needs Dovecot 2.3: apt-get install dovecot-imapd"
        # Not pytest's folder, which is closed to other users and too long for a socket's path.
        self.root = root = Path(tempfile.mkdtemp(prefix="dovecot-"))
        root.chmod(0o755)
        self.certificate = root / "server.pem"
        write_certificate(self.certificate)
        for folder in ("commands", "mail", "mail/new", "mail/cur", "mail/tmp"):
            (root / folder).mkdir()
            self._hand_over(root / folder)
        (root / "users").write_text(f"{ADDRESS}:{{PLAIN}}{PASSWORD}\n", encoding="utf-8")
        (root / "users").chmod(0o644)
        config = CONFIG.format(
            root=root,
            user=self._user.pw_name,
            group=grp.getgrgid(self._user.pw_gid).gr_name,
            port=self.port,
            tls_port=self.tls_port,
            ssl="yes" if self.tls_port else "no",
        )
        (root / "config").write_text(config + ("" if self._idle else "imap_capability = IMAP4rev1\n"))
        self._process = subprocess.Popen([program, "-F", "-c", root / "config"], start_new_session=True)
        try:
            until(self._answers)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        # An orderly stop takes a second. Its other processes end once their clients have gone.
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    def deliver(self, raw, age_secs=0, mode=0o600):
        """As a delivery agent does. Gives the file's name."""
        name = f"{time.time_ns()}.{next(self._numbers)}"
        file = self.root / "mail/tmp" / name
        file.write_bytes(raw)
        self._hand_over(file)
        file.chmod(mode)
        os.utime(file, (time.time() - age_secs,) * 2)
        file.rename(self.root / "mail/new" / name)
        return name

    def file(self, name):
        return until(lambda: next(self.root.glob(f"mail/[nc]*/{name}*"), None))

    def is_read(self, name):
        return "S" in self.file(name).name.partition(":2,")[2]

    def fetches(self):
        """How often a client has asked for a mail's content."""
        return sum(file.read_bytes().count(b"BODY.PEEK") for file in self.root.glob("commands/*.in"))

    def set_uidvalidity(self, number):
        command = ["mailbox", "update", "-u", ADDRESS, "--uid-validity", str(number), "INBOX"]
        subprocess.run(["doveadm", "-c", self.root / "config", *command], check=True)

    @contextmanager
    def client(self):
        with imaplib.IMAP4("127.0.0.1", self.port, timeout=10) as client:
            client.authenticate("PLAIN", lambda _: f"\0{ADDRESS}\0{PASSWORD}".encode())
            yield client

    def _hand_over(self, path):
        os.chown(path, self._user.pw_uid, -1)

    def _answers(self):
        assert self._process.poll() is None, "Dovecot did not start; its reason is on stderr"
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
            return True
