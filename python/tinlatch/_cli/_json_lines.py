"""A gateway without a broker: events go to standard output, and downlinks come from its input."""

import asyncio
import json
from binascii import b2a_base64
from collections.abc import Callable
from functools import partial
from json.encoder import encode_basestring_ascii as quoted

from .._aio.tasks import task_group
from ..gateway import DeviceStatus, Gateway, Result, Uplink, _requests
from ..gateway._downlink import Outcome
from ..gateway._memory_queues import MemoryQueues
from ..gateway._queues import Answer, Inquiry
from ._stdio import Sink, Source

_BATCH = 1024
_STATUS_DELAY = 0.05
_FLUSH_SECONDS = 5.0
_PUSH_BACK_SECONDS = 0.01


class _Lines:
    def __init__(self, gateway: Gateway) -> None:
        self._registry, self._sink = gateway._registry, Sink()
        self._events: list[str] = []
        #: What to call once those are written.
        self._receipts: list[Callable[[], object]] = []
        # While the output is blocked, only a device's latest status is kept.
        self._statuses: dict[str, DeviceStatus] = {}
        #: The registry sets it too, when there is an uplink.
        self._pending = self._registry.readable
        self._delay: asyncio.TimerHandle | None = None
        #: What is left of a line that was begun, and whether the thread is writing.
        self._begun, self._is_writing = b"", False
        self._finishing = False

    async def run(self) -> None:
        registry = self._registry
        registry.watchers.append(self._note_status)
        registry.queues.reporters.append(self._note_result)
        registry.pass_at_once = self._write_at_once
        async with task_group() as tasks:
            writing = tasks.create_task(self._write())
            reading = tasks.create_task(self._read_downlinks())
            await registry.stopped.wait()
            reading.cancel()
            await asyncio.sleep(0)  # For the last statuses.
            self._finishing = True
            self._pending.set()
            await asyncio.wait([writing], timeout=_FLUSH_SECONDS)
            writing.cancel()

    def _note_status(self, status: DeviceStatus) -> None:
        if len(self._events) < _BATCH and not self._statuses:
            self._events.append(_status_line(status))
        else:
            self._statuses[status.name] = status
        # No one waits for a status, so a fleet's are written together.
        if self._delay is None:
            self._delay = self._registry.loop.call_later(_STATUS_DELAY, self._end_delay)

    def _end_delay(self) -> None:
        self._delay = None
        self._pending.set()

    def _note_result(self, outcome: Outcome, then: Callable[[], object]) -> None:
        cause = {} if outcome.cause is None else {"cause": outcome.cause}
        self._receipts.append(then)
        self._add("result", outcome.name, outcome.id, result=outcome.result.value, **cause)

    def _note_answer(self, inquiry: Inquiry, answer: Answer) -> None:
        self._add("queue", inquiry.name, inquiry.id, **answer.described())

    def _add(self, event: str, name: object, request_id: str | None, **fields: object) -> None:
        self._events.append(
            json.dumps({"event": event, "name": name, "id": request_id, **fields}) + "\n"
        )
        self._pending.set()

    def _write_at_once(self, uplink: Uplink) -> bool:
        if self._is_writing or self._begun or self._events or self._statuses:
            return False
        self._begun = self._sink.write_at_once(_uplink_line(uplink).encode())
        if self._begun:
            self._receipts.append(uplink.confirm)
            self._pending.set()
        else:
            uplink.confirm()
        return True

    async def _write(self) -> None:
        registry = self._registry
        while (
            not self._finishing or self._begun or self._events or self._statuses or registry.uplinks
        ):
            if not (registry.uplinks or self._finishing):
                await self._pending.wait()
            self._pending.clear()
            lines = [*self._events, *map(_status_line, self._statuses.values())]
            receipts = self._receipts
            self._events, self._statuses, self._receipts = [], {}, []
            for _ in range(_BATCH):
                if (uplink := registry.next_uplink()) is None:
                    break
                lines.append(_uplink_line(uplink))
                receipts.append(uplink.confirm)
            data, self._begun = self._begun + "".join(lines).encode(), b""
            if data and (rest := self._sink.write_at_once(data)):
                self._is_writing = True
                await self._sink.write(rest)
                self._is_writing = False
            for receipt in receipts:
                receipt()

    async def _read_downlinks(self) -> None:
        source, rest = Source(), b""
        while not source.in_background() and (data := await source.read()):
            *lines, rest = (rest + data).split(b"\n")
            rest = rest[: _requests.MAX_JSON_SIZE + 1]  # Enough to be refused for its size.
            for line in lines:
                while len(self._events) >= _BATCH or not self._registry.queues.has_room:
                    await asyncio.sleep(_PUSH_BACK_SECONDS)
                self._take(line)
        self._take(rest)

    def _take(self, line: bytes) -> None:
        if not line.strip():
            return
        registry, name = self._registry, None
        try:
            name = (fields := _requests.json_fields(line)).get("name")
            request = _requests.parse(fields, None)
        except _requests.RequestError as error:
            name = name if isinstance(name, str) else None  # A NaN could not be written as JSON.
            self._add("result", name, error.id, result=Result.MALFORMED.value, cause=str(error))
            return
        if isinstance(request, Inquiry):
            registry.inquire(request, partial(self._note_answer, request))
        else:
            downlink = registry.downlink(request, registry.loop.time())
            downlink.once = not isinstance(registry.queues, MemoryQueues)
            registry.submit(downlink)


# These two are formatted here, since `json.dumps` of a dictionary takes much longer.


def _status_line(status: DeviceStatus) -> str:
    state = "online" if status.online else "offline"
    return f'{{"event": "status", "name": {quoted(status.name)}, "status": "{state}"}}\n'


def _uplink_line(uplink: Uplink) -> str:
    try:
        text = f', "text": {quoted(uplink.payload.decode())}'
    except UnicodeDecodeError:
        text = ""
    return (
        f'{{"event": "up", "name": {quoted(uplink.name)}, "time": {uplink.time:.3f}, '
        f'"confirmed": {"true" if uplink.confirmed else "false"}, '
        f'"base64": "{b2a_base64(uplink.payload, newline=False).decode()}"{text}}}\n'
    )


async def serve(gateway: Gateway) -> None:
    await _Lines(gateway).run()
