"""What a client and a server do alike before they open an address."""

from dataclasses import replace
from typing import NamedTuple

from .options import Options
from .transports import resolve
from .transports.base import Address, Transport

# Long enough for the peer's first two resends, which come after one pause and after three.
_LINGER_RETRIES = 4
_MAX_LINGER = 3.0


class Setup(NamedTuple):
    transport: Transport
    address: Address
    options: Options  # The channel's: it always holds confirmations, for back-pressure.
    hold_confirmations: bool  # The application's.
    linger: float


def set_up(text: str, options: Options | None) -> Setup:
    transport, address = resolve(text)
    options = transport.tune(address, options or Options())
    linger = min(_LINGER_RETRIES * options._retry, _MAX_LINGER) if transport.lossy else 0
    held = replace(options, hold_confirmations=True)
    return Setup(transport, address, held, options.hold_confirmations, linger)
