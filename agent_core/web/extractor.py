"""The child program that turns HTML on standard input into Markdown: `extractor.py URL`.

A thread could not be stopped, and hostile HTML can keep a parser busy for minutes.
"""

import resource
import sys
from contextlib import suppress

CPU_SECS = 10
MEMORY_BYTES = 1024 * 1024 * 1024


def main(url: str) -> None:
    for limit, most in (
        (resource.RLIMIT_CPU, CPU_SECS),
        (resource.RLIMIT_AS, MEMORY_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        # The inherited limit may be lower already, and macOS takes none on memory.
        with suppress(ValueError):
            resource.setrlimit(limit, (most, most))
    import lxml.html
    import trafilatura

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    # The added paragraph gives the parser a document even where the page has no element.
    page = lxml.html.document_fromstring(sys.stdin.buffer.read() + b"<p>", parser)
    title = " ".join(page.findtext("head/title", "").split())
    text = trafilatura.extract(page, url, output_format="markdown", include_links=True, favor_recall=True)
    if text:
        sys.stdout.buffer.write((f"Title: {title}\n\n{text}" if title else text).encode())


if __name__ == "__main__":
    main(sys.argv[1])
