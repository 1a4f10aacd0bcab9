"""Email behind the contract's verbs: Dovecot holds what people send, and aiosmtpd takes the replies."""

import uuid
from contextlib import contextmanager
from email import policy
from email.message import EmailMessage
from urllib.parse import quote

from tests.standins.mail_dovecot import ADDRESS, PASSWORD, Dovecot
from tests.standins.mail_smtp import SmtpServer
from tests.support.platforms import LISTED, Phone, Platform, next_number

AUTHSERV_ID = "mx.bot.example"
DOMAIN = "people.example"
WIRE = policy.SMTP.clone(refold_source="none")


def new_id():
    return f"<{uuid.uuid4().hex}@{DOMAIN}>"


class Correspondent:
    """Makes mails as they lie in the mailbox. Unless their headers say otherwise, they are of one thread."""

    def __init__(self, address, name="Ada"):
        self.address, self.name = address, name
        self.root = new_id()

    def mail(self, text, vouched=True, **headers):
        """A header's name has _ for -, and None leaves it out."""
        verdict = "pass" if vouched else "fail"
        usual = {
            "Authentication_Results": f"{AUTHSERV_ID};\n dmarc={verdict} (p=none) header.from={DOMAIN}",
            "Received": f"from out.{DOMAIN} by {AUTHSERV_ID}",
            "From": f'"{self.name}" <{self.address}>',
            "To": ADDRESS,
            "Message_ID": new_id(),
            "References": self.root,
        }
        mail = EmailMessage(WIRE)
        for name, value in (usual | headers).items():
            if value is not None:
                mail.set_raw(name.replace("_", "-"), value)
        mail.set_content(text)
        return mail

    def text(self, text, **options):
        return self.mail(text, **options).as_bytes()

    def first(self, text, **headers):
        return self.text(text, References=None, **headers)

    def reply(self, shown, text, **headers):
        references = f"{shown.mail['References'] or ''} {shown.id}".strip()
        usual = {"Subject": shown.mail["Subject"], "In_Reply_To": shown.id, "References": references}
        quoted = "\n".join(f"> {line}" for line in shown.text.split("\n"))
        history = f"On Mon, 3 Mar 2025 at 10:00, <{ADDRESS}> wrote:\n{quoted}"
        return self.text(f"{text}\n\n-- \n{self.name}\n\n{history}", **usual | headers)

    def document(self, data, caption="", name="a.bin", mime_type="application/octet-stream"):
        mail = self.mail(caption)
        mail.add_attachment(data, *mime_type.split("/"), filename=name)
        return mail.as_bytes()

    def photo(self, data, caption=""):
        return self.document(data, caption, "photo.jpg", "image/jpeg")

    def voice(self, data):
        return self.document(data, "", "note.ogg", "audio/ogg")

    def press(self, shown, button):
        """A click on a mailto link, in a program that takes only the subject and the body from it."""
        fields = shown.buttons[button][1] if isinstance(button, int) else dict(shown.buttons)[button]
        return self.first(fields["body"][0], Subject=fields["subject"][0])


class Email(Platform):
    name, send = "email", "send"
    limit = None
    redelivery_days = 6
    final_error, final_cause = "552 5.2.2 Mailbox full", "552 5.2.2 Mailbox full"
    # SMTP names no wait, so this is the shortest backoff.
    throttle, throttle_secs = "451 4.7.1 Too many messages, slow down", 0.375

    def __init__(self, server, dovecot):
        super().__init__(server)
        self.dovecot = dovecot

    @classmethod
    @contextmanager
    def opened(cls, folder=None, **options):
        with Dovecot(**options) as dovecot, SmtpServer(dovecot.certificate) as server:
            yield cls(server, dovecot)

    def settings(self, name="email", **more):
        values = {
            "kind": "email",
            "address": ADDRESS,
            "password": PASSWORD,
            "authserv_id": AUTHSERV_ID,
            "imap_host": "127.0.0.1",
            "imap_port": self.dovecot.port,
            "smtp_port": self.server.port,
            "ca_file": str(self.dovecot.certificate),
            # Dovecot tells an idling client of new mail only after half a second.
            "poll_secs": 0.05,
            "owners": [f"p{number}@{DOMAIN}" for number in LISTED["owner"]],
            "allow_from": [f"P{number}@{DOMAIN.upper()}" for number in LISTED["member"]],
        }
        return {
            f"channels.{name}.{key}": value for key, value in (values | more).items() if value is not None
        }

    def push(self, event):
        return self.dovecot.deliver(event)

    def phone(self, replica, role="member", name="Ada"):
        address = f"p{next_number(role)}@{DOMAIN}"
        return Phone(self, replica, Correspondent(address, name), address, f"{self.name}:{quote(address)}")
