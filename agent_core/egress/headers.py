"""What a header may be called, apart from the client so that settings load no HTTP library."""

import re

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]{1,128}", re.ASCII)
# These choose the site behind an address, or frame the message.
OWN_HEADERS = re.compile(
    r"host|connection|keep-alive|upgrade|te|trailer|expect|content-length|transfer-encoding|proxy-.*", re.I
)
