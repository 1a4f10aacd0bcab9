import asyncio
import io
import os
import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest
import uvloop
from PIL import ExifTags, Image
from pydantic import ValidationError
from structlog.testing import capture_logs

from agent_core.media.convert import Converter
from agent_core.media.errors import Unusable
from agent_core.media.settings import TranscriptionSettings
from agent_core.media.transcription import Transcriber
from tests.standins.transcription_server import API_KEY, HANG_UP, Reply, TranscriptionServer, fail, voice
from tests.support.files import locked, pdf, pdf_of_streams, photo, saved
from tests.support.waiting import until

# Compresses to a few kilobytes, and keeps pypdf busy for many seconds.
ENDLESS_PAGE = b"BT /F1 12 Tf " + b"(a) Tj " * 2_000_000 + b"ET"
NOW = {"retry-after-ms": "1"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def seen(data):
    return Image.open(io.BytesIO(uvloop.run(Converter().image(data))), formats=["JPEG"])


def read_pdf(data, max_chars=100):
    return uvloop.run(Converter().pdf(data, max_chars))


def read_text(data, max_chars=100):
    return uvloop.run(Converter().text(data, max_chars))


def decoders():
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return [int(pid) for pid in children if b"decoder.py" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def test_a_6_mb_photo_is_shrunk_to_fit_every_provider():
    original = photo(2700, 2000, noisy=True)
    jpeg = uvloop.run(Converter().image(original))
    assert len(original) > 6_000_000
    assert len(jpeg) <= 500_000
    assert 1000 < max(Image.open(io.BytesIO(jpeg)).size) <= 1568


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "private"
    original = saved(Image.new("RGB", (40, 20)), "JPEG", exif=exif, comment="private", xmp=b"private")
    jpeg = uvloop.run(Converter().image(original))
    assert Image.open(io.BytesIO(jpeg)).size == (20, 40)
    assert b"private" not in jpeg
    assert b"Exif" not in jpeg


@pytest.mark.parametrize(
    ("image", "kind", "options", "grey"),
    [
        (Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "WEBP", {}, 255),
        (Image.new("L", (8, 8), 128), "PNG", {"exif": b"Exif\0\0garbage!"}, 128),
        (Image.new("I;16", (8, 8), 128 * 256), "PNG", {}, 128),
        (Image.new("L", (8, 8), 0), "GIF", {"append_images": [Image.new("L", (8, 8), 255)]}, 0),
    ],
    ids=["transparency on white", "broken EXIF", "16-bit grey", "first frame"],
)
def test_an_image_looks_as_its_sender_saw_it(image, kind, options, grey):
    assert seen(saved(image, kind, **options)).getpixel((4, 4)) == (grey, grey, grey)


def test_a_jpeg_may_have_more_pixels_than_other_images():
    image = Image.new("1", (8000, 6000))
    assert seen(saved(image, "JPEG")).size == (1568, 1176)
    with pytest.raises(Unusable, match="too many pixels"):
        seen(saved(image, "PNG"))


def test_an_image_that_cannot_be_used_says_why():
    with pytest.raises(Unusable, match="only JPEG, PNG, WebP and GIF"):
        seen(photo(8, 8, format="TIFF"))
    with pytest.raises(Unusable, match="damaged"):
        seen(photo(200, 200, noisy=True)[:5000])


def test_a_pdf_that_opens_without_a_password_is_read_in_page_order():
    assert read_pdf(locked(pdf("Café (one)", "", "two"), "")) == "Café (one)\n\ntwo"


def test_a_long_pdf_is_read_no_further_than_needed():
    document = pdf_of_streams(b"BT /F1 12 Tf (0123 56789) Tj ET", ENDLESS_PAGE)
    assert read_pdf(document, 7) == "0123 \n[The rest of this document was cut.]"


@pytest.mark.parametrize(
    ("data", "cause"),
    [(pdf("", ""), "no text"), (locked(pdf("a"), "secret"), "password"), (pdf("a")[:200], "damaged")],
    ids=["scan", "locked", "truncated"],
)
def test_a_pdf_that_cannot_be_used_says_why(data, cause):
    with pytest.raises(Unusable, match=cause):
        read_pdf(data)


@on_linux
def test_a_file_that_outlasts_the_deadline_is_given_up():
    with pytest.raises(Unusable, match="too long"):
        uvloop.run(Converter(deadline_secs=0.3).pdf(pdf_of_streams(ENDLESS_PAGE), 100))
    assert decoders() == []


@on_linux
def test_decoders_are_few_hold_no_keys_miss_ctrl_c_and_die_with_their_turn():
    async def scenario():
        converter, document = Converter(), pdf_of_streams(ENDLESS_PAGE)
        turns = [asyncio.create_task(converter.pdf(document, 100)) for _ in range(4)]
        await asyncio.to_thread(until, lambda: len(decoders()) >= 2)
        children = decoders()
        assert len(children) == 2
        for pid in children:
            assert await asyncio.to_thread(Path(f"/proc/{pid}/environ").read_bytes) == b""
            assert os.getpgid(pid) != os.getpgid(0)
        for turn in turns:
            turn.cancel()
        await asyncio.wait(turns, timeout=2)
        assert decoders() == []
        assert await converter.image(photo(8, 8))

    uvloop.run(scenario())


def test_the_gateway_itself_loads_no_decoding_library():
    program = "import sys, agent_core.media.convert; assert not {'PIL', 'pypdf'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("data", ["é\n🙂\n".encode(), "é\r\n🙂\r\n".encode("utf-8-sig")])
def test_text_reads_the_same_from_every_editor(data):
    assert read_text(data, 4) == "é\n🙂\n"
    assert read_text(data, 3) == "é\n🙂\n[The rest of this document was cut.]"


@pytest.mark.parametrize("data", [b"", b" \n", b"caf\xe9", b"\xed\xa0\xbd", "hi".encode("utf-16-le")])
def test_what_is_not_utf_8_text_is_answered_with_what_can_be_read(data):
    with pytest.raises(Unusable, match="photos, PDF files and text saved as UTF-8"):
        read_text(data)


@pytest.fixture
def endpoint():
    with TranscriptionServer() as server:
        yield server


def heard(endpoint, audio, mime_type="audio/ogg"):
    async def scenario():
        settings = TranscriptionSettings(base_url=endpoint.url, api_key=API_KEY)
        async with aiohttp.ClientSession() as http:
            return await Transcriber(settings, http).transcribe(audio, mime_type)

    return uvloop.run(scenario())


@pytest.mark.parametrize(
    ("mime_type", "file_name"),
    [("audio/ogg; codecs=opus", "voice.ogg"), (None, "voice.ogg"), ("Audio/X-M4A", "voice.m4a")],
)
def test_a_voice_note_is_uploaded_under_a_name_that_the_endpoint_takes(endpoint, mime_type, file_name):
    assert heard(endpoint, voice(" Grüß dich\n"), mime_type) == "Grüß dich"
    assert [upload.file_name for upload in endpoint.uploads] == [file_name]


def test_transcription_outlasts_passing_failures(endpoint):
    endpoint.on(voice("hi"), HANG_UP, fail(429, headers=NOW), Reply({"text": "half \ud83d"}))
    assert heard(endpoint, voice("hi")) == "half \ufffd"


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([fail(503, headers=NOW)] * 3, "HTTP 503"),
        ([fail(401, "Incorrect API key")], "Incorrect API key"),
        ([fail(429, code="insufficient_quota")], "insufficient_quota"),
        ([fail(429, headers={"Retry-After": "600"})], "HTTP 429"),
        ([fail(307, headers={"Location": "/v1/audio/transcriptions"})], "HTTP 307"),
        ([Reply({"text": None})], "malformed"),
        ([Reply({"text": "a" * 2_000_000})], "over 1 MiB"),
    ],
)
def test_the_cause_of_a_failed_transcription_goes_to_the_operator_only(endpoint, replies, cause):
    endpoint.on(voice("hi"), *replies)
    with capture_logs() as logs, pytest.raises(Unusable, match=r"^I could not transcribe this voice note\.$"):
        heard(endpoint, voice("hi"))
    assert [(line["event"], cause in line["cause"]) for line in logs] == [("transcription_failed", True)]
    assert len(endpoint.uploads) == len(replies)


def test_a_voice_note_that_cannot_be_used_says_why(endpoint):
    with pytest.raises(Unusable, match="not set up"):
        uvloop.run(Transcriber(TranscriptionSettings(), http=None).transcribe(voice("hi"), None))
    with pytest.raises(Unusable, match="only to Ogg"):
        heard(endpoint, voice("hi"), "audio/amr")
    with pytest.raises(Unusable, match="no words"):
        heard(endpoint, voice(" "))


def test_a_key_in_the_transcription_url_is_refused():
    with pytest.raises(ValidationError, match="no user, password or query"):
        TranscriptionSettings(base_url="http://127.0.0.1/v1?key=secret")
