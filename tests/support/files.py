"""Files as senders would attach them."""

import io
import random

from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

FONT = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica", "/Encoding": "/WinAnsiEncoding"}


def saved(image, format, **options):  # noqa: A002
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def photo(width, height, noisy=False, format="JPEG"):  # noqa: A002
    """Noise does not compress: a noisy JPEG of 2700 by 2000 is over 6 MB."""
    if noisy:
        image = Image.frombytes("RGB", (width, height), random.Random(0).randbytes(width * height * 3))
    else:
        image = Image.new("RGB", (width, height), "teal")
    return saved(image, format, quality=95)


def pdf(*page_texts):
    """One page for each text, in Western European letters. An empty text makes a page like a scan's."""
    return pdf_of_streams(
        *(f"BT /F1 12 Tf 72 720 Td <{text.encode('cp1252').hex()}> Tj ET".encode() for text in page_texts)
    )


def pdf_of_streams(*content_streams):
    writer = PdfWriter()
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in FONT.items()})
    for content in content_streams:
        page = writer.add_blank_page(612, 792)
        page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F1"): font})
        stream = DecodedStreamObject()
        stream.set_data(content)
        page.replace_contents(stream.flate_encode())
    return _written(writer)


def locked(document, password):
    writer = PdfWriter(clone_from=io.BytesIO(document))
    writer.encrypt(password, "the owner's password", algorithm="AES-128")
    return _written(writer)


def _written(writer):
    writer.write(file := io.BytesIO())
    return file.getvalue()
