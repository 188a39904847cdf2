"""Joins the package's one server to the gateway's registry."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from .._aio.listener import Listener, Port
from .._aio.offers import Offer, configure
from .._errors import Error, PeerTimeoutError, ResumptionError
from .._identity.keys import PublicKey
from .._identity.vouchers import Voucher
from .._native import constants, rotation
from .._native.resumption import add_responder
from .._sansio.channel import Counters
from .._sansio.config import Config
from .._sansio.endpoint import Caller
from ._device import Device
from ._new_keys import NewKeys
from ._registry import Registry

_UNLIMITED = 2**31
_OPENING_SECONDS = 1.0  # Far longer than an admitted session takes to open.
_PROOF_SECONDS = 60.0  # For a session under an announced key to name the former one.


class _Session:
    """The `Session` of one caller. It is that caller's `data` from its admission to its end."""

    __slots__ = ("_callers", "_last_ticket", "caller", "device", "resumed", "room")

    device: Device

    def __init__(self, callers: Callers, caller: Caller, resumed: bool) -> None:
        self._callers, self.caller, self.resumed = callers, caller, resumed
        # A wake may have been held back, so it does not show that its device is listening.
        self.room = 0 if self.resumed else caller.window
        self._last_ticket = caller._confirmed

    @property
    def round_trip(self) -> float | None:
        with suppress(Error):
            return self.caller.round_trip
        return None

    @property
    def remote(self) -> str:
        return self._callers.listener.remote(self.caller)

    @property
    def suite(self) -> str:
        return self.caller.config.options.suite

    @property
    def identity(self) -> PublicKey:
        return self._callers.identities[self.caller.config]

    @property
    def max_message(self) -> int:
        return self.caller.max_message

    def send(self, payload: bytes) -> bool:
        with suppress(Error):
            if self.caller.data and (ticket := self.caller.send(payload)) is not None:
                self._last_ticket, self.room = ticket, self.room - 1
                self._callers.listener.wake()
                return True
        return False

    def take_confirmations(self) -> int:
        room = self.caller.window - (self._last_ticket - self.caller._confirmed) % 2**32
        count, self.room = room - self.room, room
        return count

    def confirm(self, receipt: int, *, at_once: bool = False) -> None:
        if not self.caller.data:
            return
        device, callers = self.device, self._callers
        queues = callers._registry.queues
        if device.name in queues.names and not at_once and queues.sender.holds(device, receipt):
            return
        # If it fails, the session's end is about to be reported.
        if callers._core.confirm(self.caller._handle, receipt):
            callers.listener.wake()

    def promise_more(self, more: bool) -> None:
        with suppress(Error):
            self.caller._calls.promise_more(more)

    def ping(self) -> None:
        if self.caller.data:
            with suppress(Error):
                self.caller._calls.ping()
            self._callers.listener.wake()

    def close(self) -> None:
        if self.caller.data:
            with suppress(Error):
                self.caller.close()
            self._callers.listener.wake()

    def drop(self, cause: str, *, tell: bool = True) -> None:
        if self.caller.data:
            self.caller.drop(tell=tell)
            self._callers.listener.wake()
            self._callers.end(self, cause)


class Callers:
    """A listener's application."""

    def __init__(
        self,
        registry: Registry,
        addresses: Sequence[str],
        offers: Sequence[Offer],
        next_key: PublicKey | Voucher | None,
        new_keys: NewKeys | None,
    ) -> None:
        self._registry, self._new_keys, ports = registry, new_keys, []
        self.identities: dict[Config, PublicKey] = {}
        for address in addresses:
            setups = configure(address, offers)
            ports.append(Port.offering(setups))
            for config, offer in zip(setups, offers, strict=True):
                config._look_up = (new_keys or registry).candidates
                if next_key or new_keys:
                    config._hand_over(offer.key, next_key, new_keys is not None)
                if registry.limits.resumption_life:
                    add_responder(config._core, on_demand=True)  # The registry does the voiding.
                if offer.options.random is None:
                    config._core.use_system_random()
                if offer.key is not None:
                    self.identities[config] = offer.key.public_key
        limits = registry.limits
        self.listener = Listener(
            ports,
            self,
            sessions=_UNLIMITED,
            handshakes=limits.half_open,
            without_cookie=limits.without_cookie,
            idle=limits.idle,
        )
        self._core = self.listener.endpoint._core
        self._stalled: OrderedDict[_Session, None] = OrderedDict()  # Until uplinks have room.
        self._replaced: dict[bytes, _Session] = {}  # By address.
        self._nameless: set[Caller] = set()  # Under a key that is only announced.
        self._latest_nameless: dict[str, Caller] = {}  # By who has announced it.
        self._tallied: dict[str, int] = {}
        registry.on_room, registry.on_answer = self._resume, self.listener.wake

    def stop(self) -> None:
        self.drops()
        self.listener.stop()

    def drops(self) -> dict[str, int]:
        """What was turned away before it reached a channel."""
        listener = self.listener
        with suppress(Error):  # Once it is wiped, the last figures stand.
            self._tallied = listener.endpoint.tallies._asdict()
        counts = dict(self._tallied)
        counts["busy"] = counts.get("busy", 0) + listener.refused_wires
        counts["send_failed"] = listener.failed_sends
        return {name: count for name, count in counts.items() if count}

    @property
    def half_open(self) -> int:
        with suppress(Error):
            return self.listener.endpoint.half_open_count
        return 0

    def authorize(self, caller: Caller) -> None:
        """The peers decide who comes in, so this is only about a device's new key."""
        session, new_keys = caller.data, self._new_keys
        if new_keys is None or (raw := rotation.announced_key(caller._calls)) is None:
            return
        key = PublicKey(raw, caller.config.options.key_type)
        if caller._calls.request() == constants.TNL_REQUEST_NEXT_KEY:
            accept = bool(session) and new_keys.announce(session.device, key)
            rotation.accept_key(caller._calls, accept)
        elif caller in self._nameless and (own := caller.peer) is not None:
            new_keys.prove(own, key, partial(self._take_new_key, caller))
        else:  # With a name, its key is in the peers file already.
            rotation.accept_key(caller._calls, bool(session))

    def _take_new_key(self, caller: Caller, listed: bool) -> None:
        if caller not in self._nameless:
            return
        with suppress(Error):
            rotation.accept_key(caller._calls, listed)
            self.listener.wake()
            if listed:
                self._nameless.remove(caller)
                self.opened(caller)
                self.readable(caller)
            else:  # Once it has heard so, it calls under its former key.
                self.listener.loop.call_later(_OPENING_SECONDS, self._drop_if_nameless, caller)

    def _await_proof(self, caller: Caller, announcer: str) -> None:
        """Anyone may announce any key, so this has no name until it has named the former one.
        A device can announce key after key, and gets one such session in all."""

        def expire() -> None:
            self._drop_if_nameless(caller)
            if self._latest_nameless.get(announcer) is caller:
                del self._latest_nameless[announcer]

        if (earlier := self._latest_nameless.get(announcer)) is not None:
            self._drop_if_nameless(earlier)
        self._nameless.add(caller)
        self._latest_nameless[announcer] = caller
        self.listener.loop.call_later(_PROOF_SECONDS, expire)

    def _drop_if_nameless(self, caller: Caller) -> None:
        if caller in self._nameless:
            self._nameless.remove(caller)
            with suppress(Error):  # The gateway may have closed.
                caller.drop()
                self.listener.wake()

    def resumption(self, caller: Caller) -> None:
        if caller not in self._nameless:
            self._registry.resumptions.answer(caller)
        elif request := caller.resumption_request:  # No revocation would ever void it.
            caller.resumption_written(request, False)

    def opened(self, caller: Caller) -> None:
        channel = caller._calls
        session = _Session(self, caller, channel.is_resumed())
        key = channel.peer(caller.config._key_size)
        former = self._replaced.pop(caller.address, None)
        if former is not None and former.device.key.raw != key:
            self._end_replaced(former)
        if (device := self._registry.opened(session, key or b"")) is not None:
            session.device, caller.data = device, session
            self._registry.heard(device, self.listener.now)
        elif self._new_keys is not None and (announcer := self._new_keys.announcer(caller.peer)):
            self._await_proof(caller, announcer)
        else:
            caller.drop(tell=False)

    def readable(self, caller: Caller) -> None:
        if not (session := caller.data):
            return
        device, registry = session.device, self._registry
        if not registry.has_room:
            self._stalled[session] = None
            return
        try:  # One message: the endpoint reports the next.
            if (message := self._core.recv(caller._handle)) is not None:
                registry.received(device, *message)
        except EOFError:
            registry.peer_closed(device)
        if self._stalled and registry.has_room:
            self._resume()

    def _resume(self) -> None:
        if self._stalled:
            for session in list(islice(self._stalled, 2)):
                del self._stalled[session]
                session.caller.retry_output()
            self.listener.wake()

    def confirmed(self, caller: Caller) -> None:
        if session := caller.data:
            self._registry.confirmed(session.device, session.take_confirmations())

    def heard(self, caller: Caller) -> None:
        if session := caller.data:
            if not session.room and session._last_ticket == caller._confirmed:
                session.room = caller.window  # The first record after a wake.
            self._registry.heard(session.device, self.listener.now)

    def sending(self, caller: Caller) -> None:
        if (session := caller.data) and session.device.deadline <= self.listener.now:
            session.drop("a downlink expired on its way")

    def ended(self, caller: Caller, error: Error | None) -> None:
        self._nameless.discard(caller)
        if not (session := caller.data):
            return
        if caller._replaced:
            # If the session that is about to open is its own, the device is never offline.
            self._replaced[caller.address] = session
            self.listener.loop.call_later(_OPENING_SECONDS, self._end_replaced, session)
        else:
            self.end(session, str(error or "closed"))

    def _end_replaced(self, session: _Session) -> None:
        if self._replaced.get(session.caller.address) is session:
            del self._replaced[session.caller.address]
        self.end(session, "replaced by another's session")

    def end(self, session: _Session, cause: str) -> None:
        was_live, session.caller.data = session.caller.data, None
        self._stalled.pop(session, None)
        if self._registry.has_room:
            self._resume()
        if was_live:
            self._registry.ended(session.device, session, cause)

    def failed(self, remote: str, claimed_id: bytes | None, error: Error) -> None:
        if isinstance(error, ResumptionError):
            self._registry.refused_wake(remote)
        elif claimed_id is not None or not isinstance(error, PeerTimeoutError):
            self._registry.failed(remote, claimed_id, str(error))
        else:
            self._registry.never_finished(remote)

    def cut_short(self, remote: str, error: Error) -> None:
        """A port scan is no news."""

    def counted(self, caller: Caller, growth: Counters) -> None:
        self._registry.count(caller.data and caller.data.device, growth)

    def gone(self, caller: Caller) -> None:
        """Its session's end has been reported."""
