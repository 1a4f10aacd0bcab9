"""Which addresses are public, and which private ones the operator has opened. Nothing here does I/O."""

import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Address = IPv4Address | IPv6Address

NAT64 = IPv6Network("64:ff9b::/96")
GLOBAL_UNICAST = IPv6Network("2000::/3")
# `is_global` passes these, in some or all releases of Python.
NOT_PUBLIC = [
    ip_network(network)
    for network in (
        "168.63.129.16/32",  # Azure's host agent
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "224.0.0.0/4",  # multicast
        "2001::/23",  # Teredo and other protocol assignments
        "2002::/16",  # 6to4
        "3fff::/20",  # documentation
    )
]
NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\.?")
NUMERIC_ENDING = re.compile(r"(^|\.)(\d+|0x[0-9a-f]*)\.?$")
WITH_PORT = re.compile(r"(?:\[(.+)\]|([^:]+))(?::([0-9]{1,5}))?")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in GLOBAL_UNICAST:
            return False
    return address.is_global and not any(address in network for network in NOT_PUBLIC)


def read_host(host: str) -> Address | str:
    """The address that a lower-case ASCII host spells, or else its name. Raises ValueError if neither."""
    if ":" in host and "%" not in host:
        address = IPv6Address(host)
        return address.ipv4_mapped or address
    if len(host) <= 254 and NAME.fullmatch(host):
        if not NUMERIC_ENDING.search(host):
            return host.removesuffix(".")
        # Resolvers and browsers also take 127.1, 0x7f000001, 0177.0.0.1 and 2130706433.
        with suppress(OSError):
            return ip_address(socket.inet_aton(host.removesuffix(".")))
    raise ValueError("not a host")


@dataclass(frozen=True)
class HostPattern:
    """A name, an address or a network, on one port or on all."""

    hosts: str | IPv4Network | IPv6Network
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> "HostPattern":
        # A bare IPv6 address has too many colons to match, and has no port.
        parts = WITH_PORT.fullmatch(text.lower())
        hosts, port = (parts[1] or parts[2], parts[3] and int(parts[3])) if parts else (text.lower(), None)
        if port is not None and not 0 < int(port) < 65536:
            raise ValueError("not a port")
        found = ip_network(hosts) if "/" in hosts else read_host(hosts)
        return cls(found if isinstance(found, str) else ip_network(found), int(port) if port else None)

    def covers(self, host: Address | str, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if isinstance(self.hosts, str) or isinstance(host, str):
            return host == self.hosts
        return host in self.hosts


@dataclass(frozen=True)
class Reach:
    """Where connections may go: to the listed private hosts and, if `public`, to every public address."""

    private: tuple[HostPattern, ...]
    public: bool = True

    def admits(self, host: Address | str, address: Address, port: int) -> bool:
        """`host` is what was asked for, and `address` one that it stands for."""
        if is_public(address):
            return self.public
        return any(pattern.covers(host, port) or pattern.covers(address, port) for pattern in self.private)
