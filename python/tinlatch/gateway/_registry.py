"""The gateway's devices by name: what their sessions report, and what is counted of it."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product

from .._identity.keys import PublicKey
from .._identity.peers import Peers
from .._sansio.channel import Counters
from .._sansio.options import MAX_MESSAGE
from ._attempts import Attempts
from ._device import Device, Uplink
from ._downlink import Downlink
from ._health import Health
from ._log import Throttle, log, logger
from ._memory_queues import MemoryQueues
from ._queues import Answer, Inquiry, Queues
from ._requests import Request
from ._resumptions import MemoryStore, Store
from ._session import Session
from ._types import DeviceStatus, Limits, Result

_RIVALRY_SECONDS, _RIVALRY_TURNS = 60.0, 3
_NAMES_PER_ID = 4
_DROPS = ("checksum", "malformed", "unexpected", "replayed", "forged", "no_room")


@lru_cache(64)
def _called(suite: str, identity: PublicKey) -> tuple[str, str]:
    """One for a whole fleet."""
    return suite, str(identity)


class Registry:
    def __init__(self, peers: Peers, limits: Limits) -> None:
        self.peers, self.limits = peers, limits
        self.loop = asyncio.get_running_loop()
        self.throttle, self.health, self.attempts = Throttle(), Health(), Attempts()
        self.max_message = MAX_MESSAGE
        self.devices: dict[str, Device] = {}
        self.uplinks: deque[Uplink] = deque()
        #: Set when there is an uplink, or when there will be no more.
        self.readable = asyncio.Event()
        #: Called when an uplink is taken, so that sessions that were held back can be read again.
        self.on_room: Callable[[], object] = lambda: None
        #: May take an uplink that has none ahead of it. If it also confirms it there and then, the
        #: device gets one acknowledgement, and not first another that says that it is stored.
        self.pass_at_once: Callable[[Uplink], bool] = lambda _: False
        self.watchers: list[Callable[[DeviceStatus], object]] = []
        self.totals, self.drops = defaultdict[str, int](int), defaultdict[str, int](int)
        #: They hear the names that have lost their keys.
        self.revocation_watchers: list[Callable[[Sequence[str]], object]] = []
        #: Keys that devices have proved to be their new ones, while the peers file gets them.
        self.successors: dict[str, PublicKey] = {}
        self.queues: Queues = MemoryQueues(self.devices, limits, self.totals)
        self.resumptions: Store = MemoryStore(
            limits.resumption_life, self.name_of, self.end_resumed_sessions
        )
        #: Called when the store has answered callers outside their own events.
        self.on_answer: Callable[[], object] = lambda: None
        #: Set once the gateway is closed.
        self.stopped = asyncio.Event()
        self.online = 0
        self.closing = self.broker_connected = False
        self._news: list[DeviceStatus] = []
        # How often each name's session was replaced, in the period that ends then.
        self._replacements, self._replacements_end = Counter[str](), 0.0

    # What the server calls.

    def candidates(self, key_id: bytes) -> tuple[PublicKey, ...]:
        """The peers that a caller with this key id may be."""
        return self.peers._with_id(key_id)

    def name_of(self, raw_key: bytes) -> str | None:
        found = self.peers._with_bytes(raw_key)
        return None if found is None else found[0]

    def opened(self, session: Session, raw_key: bytes) -> Device | None:
        """Gives the device for the later calls, or None if the session must be dropped.

        The name comes from the proven key, and from the peers as they are now. An earlier session
        of that device is dropped.
        """
        if self.closing or (found := self.peers._with_bytes(raw_key)) is None:
            return None
        name, key = found
        if not (resumed := session.resumed):
            self.resumptions.void(raw_key)
        elif not self.resumptions.claim_wake(raw_key):
            return None
        if (device := self.devices.get(name)) is None:
            device = self.devices[name] = Device(name, key)
        elif device.session is not None:
            if not resumed:  # A device that sleeps need not close.
                self._count_replacement(name, device.session, session)
            self.supersede(device, "replaced by a new session", tell=False)
        device.session, device.since, device.resumed = session, time.time(), resumed
        device.called = _called(session.suite, session.identity)
        self.online += 1
        self.totals["wakes" if resumed else "handshakes"] += 1
        self._announce(DeviceStatus(name, True, device.since))
        log(logging.DEBUG, "online", name=name)
        return device

    @property
    def has_room(self) -> bool:
        """Whether to read confirmed messages. If not, they stay in their channels."""
        return len(self.uplinks) < self.limits.uplinks

    def received(self, device: Device, payload: bytes, receipt: int) -> None:
        """The receipt of an unconfirmed message is 0."""
        if not receipt and 2 * len(self.uplinks) >= self.limits.uplinks:
            self.count_drop(device, "no_room")
            return
        uplink = Uplink(device, payload, receipt)
        if receipt:
            device.held += (uplink,)
        device.uplinks += 1
        self.totals["uplinks"] += 1
        if self.uplinks or not self.pass_at_once(uplink):
            self.uplinks.append(uplink)
            self.readable.set()

    def confirmed(self, device: Device, count: int) -> None:
        """The device has confirmed that many more of our messages."""
        self.queues.sender.confirmed(device, count)

    def peer_closed(self, device: Device) -> None:
        device.has_closed = True
        self.queues.sender.advance(device.name)

    def heard(self, device: Device, now: float) -> None:
        """A session has opened, or a newest record has come. It follows the calls for what that
        held, and `now` is on the loop's clock."""
        device.last_heard = now
        if device.name in self.queues.names or device.has_closed:
            self.queues.sender.advance(device.name)

    def ended(self, device: Device, session: Session, cause: str | None) -> None:
        """What it has not confirmed is in doubt. A session that was superseded is ignored."""
        if device.session is session:
            self._detach(device, cause)
            self._announce(DeviceStatus(device.name, False, device.since))

    def failed(self, remote: str, key_id: bytes | None, cause: str) -> None:
        """A handshake has failed or expired. `key_id` is what its caller claimed, if any."""
        self.totals["failed_handshakes"] += 1
        keys = () if key_id is None else self.candidates(key_id)
        names = [name for key in keys[:_NAMES_PER_ID] if (name := self.peers.name_of(key))]
        self.attempts.failed(names, key_id, remote, cause)
        claim: dict[str, object] = {}
        if key_id is not None:
            claim = {"name": names[0] if names else None, "key_id": key_id.hex(), "proven": False}
        self.throttle.warn("handshake_failed", **claim, remote=remote, cause=cause)

    def refused_wake(self, remote: str) -> None:
        """It is no failed handshake: a whole fleet's are refused after a restart without state."""
        self.totals["refused_wakes"] += 1
        log(logging.DEBUG, "wake_refused", remote=remote)

    def never_finished(self, remote: str) -> None:
        """A hello has led nowhere. Anyone can cause that for nothing, so it is not logged."""
        self.attempts.failed([], None, remote, "nothing followed its hello; do replies reach it?")

    def count(self, device: Device | None, counts: Counters) -> None:
        """Takes a channel's counts since the last call."""
        if counts.resent:
            self.totals["resends"] += counts.resent
        for reason in _DROPS:
            if number := getattr(counts, reason):
                self.count_drop(device, reason, number)

    def count_drop(self, device: Device | None, reason: str, number: int = 1) -> None:
        self.drops[reason] += number
        if device is not None:
            device.drops = device.drops or Counter()
            device.drops[reason] += number

    # What the rest of the gateway calls.

    def next_uplink(self) -> Uplink | None:
        while self.uplinks:
            self.on_room()
            if not self.is_revoked(uplink := self.uplinks.popleft()):
                return uplink
        return None

    def is_revoked(self, uplink: Uplink) -> bool:
        """Then its name may be another's by now, and it counts as dropped."""
        if uplink._device.revoked:
            self.drops["revoked"] += 1
        return uplink._device.revoked

    def downlink(self, request: Request, published: float, latest: float | None = None) -> Downlink:
        """It expires at the earliest of `latest` and what the request says."""
        ends = [] if latest is None else [latest]
        if request.ttl is not None:
            ends.append(published + request.ttl)
        if request.expires is not None:
            ends.append(request.expires - time.time() + self.loop.time())
        expires = min(ends, default=published + self.limits.downlink_ttl)
        name, payload, request_id, replaces = request[:4]
        return Downlink(name, payload, expires, request_id, replaces, published=published)

    def key_of(self, name: str) -> PublicKey | None:
        """No other spelling of a name counts."""
        key = self.peers.get(name)
        return key if key is not None and self.peers.name_of(key) == name else None

    def submit(
        self, downlink: Downlink, add: Callable[[Downlink, PublicKey], object] | None = None
    ) -> None:
        if (key := self.key_of(downlink.name)) is None:
            self.queues.refuse(downlink, Result.UNKNOWN_DEVICE)
        elif len(downlink.payload) > self.max_message:
            self.queues.refuse(downlink, Result.TOO_LARGE)
        else:
            (add or self.queues.add)(downlink, key)

    def inquire(self, inquiry: Inquiry, then: Callable[[Answer], object]) -> None:
        if self.key_of(inquiry.name) is None:
            then(Answer(0, []))
        else:
            self.queues.inquire(inquiry, then)

    def supersede(self, device: Device, cause: str, *, tell: bool) -> None:
        """Drops its session for a newer one, so that it is never reported offline."""
        if (session := device.session) is not None:
            self._detach(device, cause)
            session.drop(cause, tell=tell)

    def set_peers(self, peers: Peers) -> None:
        gone, self.peers = self.peers._missing_from(peers), peers
        for key in gone.values():
            self.resumptions.void(key.raw)
        for name, key in self.successors.items():
            if name in gone and peers.get(name) == key:
                self.queues.rekey(name, gone.pop(name), key)
                if (device := self.devices.get(name)) is not None:
                    device.key = key
                    if device.session is not None:
                        device.session.drop("it has replaced its key", tell=False)
        for name in gone:
            self.attempts.forget(name)
            if (device := self.devices.pop(name, None)) is not None:
                log(logging.INFO, "revoked", name=name)
                device.revoked = True
                if device.session is not None:
                    device.session.drop("revoked")
        self.queues.revoke(gone)
        self._tell_watchers()
        for watcher in self.revocation_watchers:
            watcher(list(gone))

    def sessions(self) -> list[Session]:
        return [device.session for device in self.devices.values() if device.session is not None]

    def end_resumed_sessions(self) -> None:
        """All resumptions have been voided, so whoever has come in by one must prove its key."""
        log(logging.INFO, "resumptions_voided")
        for session in self.sessions():
            if session.resumed:
                session.drop("its resumption was voided")

    def stop(self) -> None:
        self.closing = True
        self.queues.stop()
        for session in self.sessions():
            session.drop("the gateway has stopped")

    def _count_replacement(self, name: str, old: Session, new: Session) -> None:
        self.totals["replaced"] += 1
        if (now := self.loop.time()) > self._replacements_end:
            self._replacements, self._replacements_end = Counter(), now + _RIVALRY_SECONDS
        self._replacements[name] += 1
        if self._replacements[name] == _RIVALRY_TURNS:
            cause = "two devices share this key, or it keeps restarting"
            remotes = [old.remote, new.remote]
            self.throttle.warn("session_replaced", name=name, remotes=remotes, cause=cause)

    def _detach(self, device: Device, cause: str | None) -> None:
        device.session, device.held, device.has_closed = None, (), False
        self.online -= 1
        self.queues.sender.ended(device)
        log(logging.DEBUG, "offline", name=device.name, cause=cause)

    def _announce(self, status: DeviceStatus) -> None:
        if not self._news:
            self.loop.call_soon(self._tell_watchers)
        self._news.append(status)

    def _tell_watchers(self) -> None:
        news, self._news = self._news, []
        for watcher, status in product(self.watchers, news):
            try:
                watcher(status)
            except Exception:
                logger.exception("a watcher failed")
