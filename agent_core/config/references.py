"""Settings that name a stored secret, as "secret:NAME"."""

import re

NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}")
NAME_RULE = "up to 64 ASCII letters, digits, _ . and -, and does not start with . or -"
