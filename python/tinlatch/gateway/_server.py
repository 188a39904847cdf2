"""The gateway as a library."""

from __future__ import annotations

import asyncio
import logging
import math
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from .. import _files
from .._aio import offers
from .._aio.transports.base import running
from .._errors import ArgumentError
from .._identity.keys import PublicKey, SecretKey
from .._identity.peers import Peers
from .._identity.vouchers import Voucher
from .._sansio.options import PASSWORD_SUITES, Options
from ._callers import Callers
from ._device import Uplink
from ._downlink import Outcome
from ._log import log, logger
from ._new_keys import NewKeys
from ._queues import Answer, Inquiry
from ._registry import Registry
from ._requests import Request, RequestError, checked_id
from ._rotation import Identities
from ._state.database import database_at
from ._state.journal import answered
from ._state.queues import StateQueues
from ._types import DeviceStatus, Limits, QueuedDownlink, Result
from ._watch import PeersFile

# A device may be slow, and far away.
DEFAULT_OPTIONS = Options(timeout=120.0)
_WINDOW = 4
_CLOSES = 256  # Channels that are closed before the sockets are read again.


class _Delivery(asyncio.Future[Result]):
    """Cancelling it withdraws its downlink there and then, before any packet is read."""

    withdraw: Callable[[], object]

    def cancel(self, msg: object = None) -> bool:
        if cancelled := super().cancel(msg):
            self.withdraw()
        return cancelled

    def report(self, result: Result) -> None:
        if not self.done():
            self.set_result(result)


class Gateway:
    """Devices' channels on some addresses. `start_gateway` makes one; `async for` reads it."""

    def __init__(
        self,
        registry: Registry,
        callers: Callers,
        suites: Sequence[Options],
        file: PeersFile | None,
        identities: Identities,
    ) -> None:
        #: The addresses that were bound, with the real port if 0 was asked for.
        self.addresses: list[str] = []
        self._registry, self._callers, self._suites, self._file = registry, callers, suites, file
        self._identities = identities
        self._resources = AsyncExitStack()
        self._started, self._closed = time.time(), False

    async def recv(self) -> Uplink:
        """The next uplink. Raises EOFError once closed."""
        registry = self._registry
        while (uplink := registry.next_uplink()) is None:
            if self._closed:
                raise EOFError("the gateway is closed")
            registry.readable.clear()
            await registry.readable.wait()
        return uplink

    def send(
        self,
        name: str,
        payload: bytes,
        ttl: float | None = None,
        *,
        id: str | None = None,
        replaces: str | None = None,
    ) -> asyncio.Future[Result]:
        """Queues a downlink, which is never sent later than `ttl` seconds from now.

        One with an `id` is sent at most once. It withdraws the one whose id it `replaces`, if that
        still waits. Cancelling the future withdraws this one.
        """
        if ttl is not None and not math.isfinite(ttl):
            raise ArgumentError("a downlink's ttl must be finite")
        registry, payload = self._registry, bytes(memoryview(payload))
        request = Request(name, payload, _id("id", id), _id("replaces", replaces), ttl, None)
        downlink = registry.downlink(request, registry.loop.time())
        delivery = _Delivery(loop=registry.loop)
        downlink.report = delivery.report
        delivery.withdraw = partial(registry.queues.withdraw, downlink)
        registry.submit(downlink)
        return delivery

    async def downlinks(self, name: str) -> list[QueuedDownlink]:
        """Those for this device that have no result yet, in order."""
        return (await self._inquire(Inquiry(name))).downlinks

    async def cancel(self, name: str, id: str | None = None) -> int:
        """Withdraws the unsent downlink with this id, or all of them. Says how many that was."""
        return (await self._inquire(Inquiry(name, _id("id", id) or True))).cancelled

    async def _inquire(self, inquiry: Inquiry) -> Answer:
        answer: asyncio.Future[Answer] = self._registry.loop.create_future()
        self._registry.inquire(inquiry, answer.set_result)
        return await answered(answer)

    async def void_resumptions(self) -> int:
        """Voids them all, and ends the sessions that began with one. Says how many there were."""
        return await self._registry.resumptions.void_all()

    def watch_results(self, callback: Callable[[str, str | None, Result], object]) -> None:
        """From now on, `callback` hears the name, the id and the result of each downlink that has
        no future: one from the broker, or from an earlier run on the same state."""

        def report(outcome: Outcome, then: Callable[[], object]) -> None:
            try:
                callback(outcome.name, outcome.id, outcome.result)
            except Exception:
                logger.exception("a watcher failed")
            then()

        self._registry.queues.reporters.append(report)

    def watch(self, callback: Callable[[DeviceStatus], object]) -> None:
        """From now on, `callback` hears of each device that comes or goes."""
        self._registry.watchers.append(callback)

    def set_peers(self, peers: Mapping[str, PublicKey]) -> None:
        """Replaces the peers, and ends the session of each that is gone or renamed."""
        self._registry.set_peers(_copied(peers, self._suites))

    def summary(self) -> dict[str, Any]:
        """Gauges, totals and drops by reason."""
        registry = self._registry
        return {
            "addresses": self.addresses,
            "started": self._started,
            "id": registry.queues.gateway_id,
            "faults": dict(registry.health.faults),
            "peers_error": registry.health.faults.get("peers"),
            "gauges": {
                "peers": len(registry.peers),
                "online": registry.online,
                "half_open": self._callers.half_open,
                "uplinks_waiting": len(registry.uplinks),
                "downlinks_waiting": registry.queues.count,
                "resumptions": registry.resumptions.count,
                "broker_connected": int(registry.broker_connected),
            },
            "totals": dict(registry.totals),
            "drops": dict(Counter(registry.drops) + Counter(self._callers.drops())),
            "keys": self._identities.usage(registry),
            "unknown_callers": registry.attempts.strangers(),
        }

    def devices(self) -> Iterator[dict[str, Any]]:
        """A description of each peer."""
        return (self._describe(name, key) for name, key in self._registry.peers.items())

    def _describe(self, name: str, key: PublicKey) -> dict[str, Any]:
        registry = self._registry
        device, to_unix = registry.devices.get(name), time.time() - registry.loop.time()
        session = device and device.session
        return {
            "name": name,
            "key": str(key),
            "online": session is not None,
            "remote": session and session.remote,
            "last_contact": device and round(device.last_heard + to_unix, 3),
            "last_handshake": (device and round(device.since, 3)) or None,
            "resumed": device and device.resumed,
            "suite": device and device.called[0],
            "gateway_key": device and device.called[1],
            "round_trip": session and session.round_trip,
            "uplinks": device.uplinks if device else 0,
            "downlinks_waiting": registry.queues.depth(name),
            "drops": dict(device.drops or {}) if device else {},
            "failed_handshakes": registry.attempts.count(name),
            "failures": registry.attempts.latest(name),
        }

    async def close(self, grace: float = 3.0) -> None:
        """Closes each channel, and gives the devices `grace` seconds to close theirs."""
        registry = self._registry
        try:
            if not registry.closing:
                registry.closing = True
                registry.queues.stop()
                for number, session in enumerate(registry.sessions(), 1):
                    session.close()
                    if number % _CLOSES == 0:
                        await asyncio.sleep(0)
            deadline = registry.loop.time() + grace
            await asyncio.sleep(0)
            while registry.online and registry.loop.time() < deadline:
                await asyncio.sleep(0.02)
        finally:
            registry.stop()
            self._callers.stop()
            self._closed = True
            registry.readable.set()
            try:
                await self._resources.aclose()
            finally:
                registry.stopped.set()

    def __aiter__(self) -> Gateway:
        return self

    async def __anext__(self) -> Uplink:
        try:
            return await self.recv()
        except EOFError:
            raise StopAsyncIteration from None

    async def __aenter__(self) -> Gateway:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _id(argument: str, value: str | None) -> str | None:
    try:
        return None if value is None else checked_id(argument, value)
    except RequestError as error:
        raise ArgumentError(str(error)) from None


def _with_defaults(options: Options) -> Options:
    """What the caller has left alone takes the gateway's default, not a channel's."""
    untouched = options.timeout is Options.timeout
    return replace(
        options,
        window=options.window or _WINDOW,
        timeout=DEFAULT_OPTIONS.timeout if untouched else options.timeout,
    )


def check_suite(options: Options) -> None:
    if options.suite in PASSWORD_SUITES or options._suite.keys[0] == "N":
        raise ArgumentError(
            f"a gateway names devices by their keys, and in {options.suite} they have none"
        )


def _copied(peers: Mapping[str, PublicKey], suites: Sequence[Options]) -> Peers:
    copy = peers._copy() if isinstance(peers, Peers) else Peers(peers)
    offers.check_key_types(copy.values(), suites)
    return copy


async def start_gateway(
    addresses: str | Iterable[str],
    key: SecretKey | Sequence[SecretKey],
    peers: Mapping[str, PublicKey] | _files.Path,
    *,
    options: Options | Sequence[Options] = DEFAULT_OPTIONS,
    limits: Limits | None = None,
    state: _files.Path | None = None,
    next_key: PublicKey | Voucher | None = None,
    replace_keys: bool = False,
) -> Gateway:
    """Listens at each address, for `peers`: a mapping, or a peers file whose changes it follows.

    With `state`, a SQLite file or a PostgreSQL address, downlinks and resumptions outlast this
    process. Several keys and suites are served as by `start_server`. `next_key` is one of them,
    which is handed to devices that call another. With `replace_keys`, a device may replace its key
    in the peers file.
    """
    texts = [addresses] if isinstance(addresses, str) else list(addresses)
    if not texts:
        raise ArgumentError("a gateway needs an address")
    suites = [_with_defaults(suite) for suite in offers.each(options)]
    for suite in suites:
        check_suite(suite)
    if isinstance(peers, str | os.PathLike):
        file = PeersFile(peers, offers.key_type_of(suites))
        known = file.peers
    else:
        file, known = None, _copied(peers, suites)
    registry = Registry(known, limits or Limits())
    offered, new_keys = offers.with_keys(key, suites, {}), None
    identities = Identities([offer.key.public_key for offer in offered if offer.key], next_key)
    if replace_keys:
        if not isinstance(peers, str | os.PathLike):
            raise ArgumentError("replace_keys needs a peers file, to keep the new keys in")
        new_keys = NewKeys(registry, peers, identities.keys)
    callers = Callers(registry, texts, offered, next_key, new_keys)
    gateway = Gateway(registry, callers, suites, file, identities)
    try:
        registry.max_message = suites[-1].max_message
        if state is not None:
            registry.queues = queues = StateQueues(registry, database_at(state))
            registry.resumptions = queues.resumptions
            await gateway._resources.enter_async_context(queues)
        gateway._resources.push_async_callback(callers.listener.close)
        gateway.addresses += await callers.listener.listen()
        if file is not None:
            following = running(file.follow(registry.set_peers, registry.health))
            await gateway._resources.enter_async_context(following)
        if new_keys is not None:
            await gateway._resources.enter_async_context(running(new_keys.run()))
    except BaseException:
        await gateway.close(0)
        raise
    for address in gateway.addresses:
        log(logging.INFO, "listening", address=address, peers=len(known))
    return gateway
