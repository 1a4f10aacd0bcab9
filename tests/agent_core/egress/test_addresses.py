"""Pure functions: nothing here opens a socket or looks a name up."""

from ipaddress import ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from yarl import URL

from agent_core.egress.addresses import HostPattern, Reach, is_public, read_host
from agent_core.egress.errors import Blocked
from agent_core.egress.settings import EgressSettings
from agent_core.egress.urls import destination, parse_url

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 168.63.129.16 169.254.1.1
    172.16.0.1 172.31.255.255 192.0.0.9 192.0.0.200 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 224.0.0.1
    233.1.1.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 ::ffff:224.0.0.1
    64:ff9b::10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1:: 2002:c000:201::
    3fff::1 5f00::1 fc00::1 fd00::1 fe80::1 fec0::1 ff02::1 ff0e::1
""".split()  # noqa: SIM905
PUBLIC = ["11.0.0.1", "100.128.0.1", "172.32.0.1", "2600::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"]


def test_only_addresses_of_the_open_internet_are_public():
    assert [each for each in NOT_PUBLIC + PUBLIC if is_public(ip_address(each))] == PUBLIC


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.0.0.1.", "127.1", "2130706433", "0x7f000001", "0X7F.1", "0177.0.0.1"),
        *("[::ffff:127.0.0.1]", "[0:0:0:0:0:FFFF:7f00:1]", "\uff11\uff12\uff17\u30020\u30020\u30021"),
    ],
)
def test_every_spelling_of_an_address_is_read_as_that_address(host):
    assert str(parse_url(f"http://{host}:81/a")) == "http://127.0.0.1:81/a"


@pytest.mark.parametrize(
    "url",
    [
        *("", "localhost", "//localhost/", "file:///a", "ftp://localhost/", "javascript:1", "http://"),
        *("http://a:b@localhost/", "http://localhost\\@a/", "http://127.0.0.256/", "http://1.2.3.4.5/"),
        *("http://[fe80::1%25lo]/", "http://%31%32%37.0.0.1/", "http://a b/", "http://localhost:99999/"),
        *("http://localhost../", "http://127.0.0.1\0.a/"),
        pytest.param("http://localhost/" + "a" * 20_000, id="long"),
    ],
)
def test_a_url_that_is_not_plain_http_to_one_clear_host_is_refused(url):
    with pytest.raises(Blocked):
        parse_url(url)


@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"/\\@:.[]%#?\t ßa07", "::1", "0x", "%2e", "\u3002", "localhost"])))
def test_a_url_is_refused_or_reads_the_same_a_second_time(pieces):
    try:
        url = parse_url("http://" + "".join(pieces))
    except Blocked:
        return
    assert destination(parse_url(str(url))) == destination(URL(str(url))) == destination(url)


def test_escapes_stay_as_written_and_other_text_is_escaped():
    url = parse_url("HTTPS://Bücher.example/a%2Fb/ü x?sig=a%2Fb%3D+c")
    assert str(url) == "https://xn--bcher-kva.example/a%2Fb/%C3%BC%20x?sig=a%2Fb%3D+c"


@pytest.mark.parametrize(
    ("entry", "host", "address", "port", "admitted"),
    [
        ("Wiki.Internal", "wiki.internal", "10.0.0.5", 80, True),
        ("wiki.internal", "a.wiki.internal", "10.0.0.5", 80, False),
        ("wiki.internal", "10.0.0.5", "10.0.0.5", 80, False),
        ("wiki.internal:8080", "wiki.internal", "10.0.0.5", 8081, False),
        ("10.0.0.0/24", "any.example", "10.0.0.5", 80, True),
        ("10.0.0.0/24", "any.example", "10.0.1.5", 80, False),
        ("10.0.0.0/24:443", "10.0.0.5", "10.0.0.5", 443, True),
        ("10.0.0.0/24:443", "10.0.0.5", "10.0.0.5", 80, False),
        ("fd00::/8", "fd00::1", "fd00::1", 80, True),
        ("fd00::/8", "10.0.0.5", "10.0.0.5", 80, False),
        ("[fd00::1]:443", "fd00::1", "fd00::1", 443, True),
        ("[fd00::1]:443", "fd00::1", "fd00::1", 80, False),
        ("wiki.internal", "any.example", "11.0.0.1", 80, True),
    ],
)
def test_the_allow_list_opens_what_it_names_and_no_more(entry, host, address, port, admitted):
    assert Reach((HostPattern.parse(entry),)).admits(read_host(host), ip_address(address), port) is admitted


def test_a_secret_never_crosses_the_internet_in_the_clear_even_to_a_listed_name():
    reach = Reach((HostPattern.parse("api.example"),), public=False)
    assert not reach.admits("api.example", ip_address("11.0.0.1"), 80)
    assert reach.admits("api.example", ip_address("10.0.0.1"), 80)


@pytest.mark.parametrize(
    "entry", ["", "*", "*.internal", "http://wiki", "wiki:0", "wiki:70000", "10.0.0.1/8"]
)
def test_a_faulty_allow_list_entry_is_named(entry):
    with pytest.raises(ValidationError, match="Entry 2 should be"):
        EgressSettings(allow_private=["wiki", entry])
