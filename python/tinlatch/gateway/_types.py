"""What the gateway takes from a program, and gives to it."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, NamedTuple

from .._errors import ArgumentError

if TYPE_CHECKING:
    from ._station import Station


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What devices and strangers can make a gateway hold. Times are in seconds."""

    #: Handshakes under way. A quarter of them may come without a cookie.
    half_open: int = 4096
    #: Handshakes in each second that may come without a cookie.
    without_cookie: int = 2048
    #: Messages that `recv` has yet to give. Half of them may be unconfirmed.
    uplinks: int = 8192
    #: Downlinks that wait for one device.
    downlinks_per_device: int = 16
    #: Downlinks that wait in all.
    downlinks: int = 65536
    #: The life of a downlink that names none.
    downlink_ttl: float = 300.0
    #: A session ends once its device has been silent for this long.
    idle: float = 86400.0

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            value = getattr(self, name)
            if not (0 < value < math.inf or (name == "without_cookie" and value == 0)):
                raise ArgumentError(f"the limit {name} must be above zero, not {value}")


class DeviceStatus(NamedTuple):
    name: str
    online: bool
    since: float  #: When the session that this is about opened, in Unix time.


class Uplink:
    """An authenticated message. Its device waits until `confirm` or `refuse` is called."""

    __slots__ = ("_done", "_receipt", "_station", "name", "payload", "time")

    def __init__(self, name: str, payload: bytes, station: Station, receipt: int) -> None:
        self.name, self.payload = name, payload
        #: When it was taken from its channel, in Unix time.
        self.time = time.time()
        self._station, self._receipt, self._done = station, receipt, False

    @property
    def confirmed(self) -> bool:
        """Whether its device awaits an acknowledgement."""
        return self._receipt != 0

    def confirm(self) -> None:
        """Acknowledges it, once all before it are. If its session has gone, this does nothing."""
        self._done = True
        self._station.confirm_done()

    def refuse(self) -> None:
        """Ends the session, unless it is unconfirmed: its device learns that it is in doubt."""
        if not self._done and self in (self._station.held or ()):
            self._station.drop("an uplink was refused")
