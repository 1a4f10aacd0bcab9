"""What a header may be called, apart from the client so that settings load no HTTP library."""

import re

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]{1,128}", re.ASCII)
OWN_HEADERS = re.compile(
    r"host|connection|keep-alive|upgrade|te|trailer|expect|content-length|transfer-encoding|proxy-.*", re.I
)
