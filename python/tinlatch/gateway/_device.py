"""A device that has called, and its messages."""

from __future__ import annotations

import math
import time
from collections import Counter

from .._identity.keys import PublicKey
from ._session import Session


class Device:
    """A peer that has opened a session at some time."""

    __slots__ = (
        "called",
        "deadline",
        "drops",
        "has_closed",
        "held",
        "key",
        "last_heard",
        "name",
        "resumed",
        "revoked",
        "session",
        "since",
        "uplinks",
    )

    def __init__(self, name: str, key: PublicKey) -> None:
        self.name, self.key = name, key
        self.session: Session | None = None
        #: When its latest session opened, in Unix time.
        self.since = 0.0
        #: Whether a wake opened that session.
        self.resumed = False
        #: On the loop's clock.
        self.last_heard = 0.0
        #: When the first of the downlinks in its channel expires, on the loop's clock. From then
        #: on its session must be dropped rather than run, or it might resend that downlink.
        self.deadline = math.inf
        #: Confirmed uplinks of this session that are not acknowledged yet, in order.
        self.held: tuple[Uplink, ...] = ()
        #: It has closed its direction, and ours is still open.
        self.has_closed = False
        self.revoked = False
        #: The suite of its latest session, and the token of the key of ours that it called.
        self.called = ("", "")
        self.uplinks = 0
        self.drops: Counter[str] | None = None


class Uplink:
    """An authenticated message. Its device waits until `confirm` or `refuse` is called."""

    __slots__ = ("_device", "_done", "_receipt", "name", "payload", "time")

    def __init__(self, device: Device, payload: bytes, receipt: int) -> None:
        self.name, self.payload = device.name, payload
        #: When it was taken from its channel, in Unix time.
        self.time = time.time()
        self._device, self._receipt, self._done = device, receipt, False

    @property
    def confirmed(self) -> bool:
        """Whether its device awaits an acknowledgement."""
        return self._receipt != 0

    def confirm(self) -> None:
        """Acknowledges it, once all before it are. If its session has gone, this does nothing."""
        self._done = True
        device, count = self._device, 0
        # An acknowledgement covers all earlier messages, so it stops at the first not done.
        for uplink in device.held:
            if not uplink._done:
                break
            count += 1
        if count and device.session is not None:
            receipt, device.held = device.held[count - 1]._receipt, device.held[count:]
            device.session.confirm(receipt)

    def refuse(self) -> None:
        """Ends the session, unless it is unconfirmed: its device learns that it is in doubt."""
        if not self._done and self in self._device.held and self._device.session is not None:
            self._device.session.drop("an uplink was refused")
