"""The child program that turns HTML on standard input into Markdown: `extractor.py URL`."""

import sys

MEMORY_BYTES = 1024 * 1024 * 1024


def main(url: str) -> None:
    import trafilatura

    # Without the doctype, trafilatura takes a short page for something else than HTML.
    page = trafilatura.load_html("<!DOCTYPE html><html>" + sys.stdin.buffer.read().decode())
    if page is None:
        return
    title = " ".join(page.findtext("head/title", "").split())
    text = trafilatura.extract(page, url, output_format="markdown", include_links=True, favor_recall=True)
    if text:
        sys.stdout.buffer.write((f"Title: {title}\n\n{text}" if title else text).encode())


if __name__ == "__main__":
    main(sys.argv[1])
