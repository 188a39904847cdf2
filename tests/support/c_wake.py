"""The C channel with resumption, and a model peer, at the two ends of a link."""

import struct
from enum import IntEnum
from typing import NamedTuple

from tests.models import resumption
from tests.support import c_channel
from tests.support.c_channel import OK, Conversation
from tests.support.samples import source

HARNESS = c_channel.HARNESS, c_channel.HARNESS.with_name("live_wake.c")
Outcome = IntEnum(
    "Outcome", "NONE PENDING RESUMED DAMAGED FOREIGN UNSTORED REFUSED SILENCE", start=0
)
Ask = IntEnum("Ask", "FIND ADVANCE ISSUE", start=9)  # as TNL_REQUEST_..._RESUMPTION


class Boot(NamedTuple):
    """The wake_options of live_wake.c."""

    feature: int = 1
    tries: int = 0
    wakes: int = 0
    on_demand: int = 0
    hold: int = 0
    authorize: int = 0
    prologue_size: int = 0
    boot_counter: int = 0
    broken_random: int = 0
    private_first_release: int = 0


class Request(NamedTuple):
    kind: Ask
    serial: int
    counter: int
    id: bytes
    resumption: bytes


class Waking(Conversation):
    """`stored` is the C side's store. Unless `answers` is false, each poll answers its requests."""

    def __init__(self, core, role, settings, stored=b"", boot=Boot(), status=OK, **options):  # noqa: B008
        core.call("live_forget_boot")
        limits = options.pop("model_limits", ())
        super().__init__(core, role, settings, **({"early_data": 1} | options))
        kind = resumption.Listener if self.calling else resumption.Sleeper
        self.model = kind(self.model.settings, source("model"), *limits)
        self.stored, self.writes, self.peer = stored, [], settings[0].public
        self.answers = self.succeeds = True
        self.renew = False
        assert self.call("boot", bytes(boot), stored, len(stored)) == status

    @property
    def outcome(self):
        return Outcome(self.call("wake_outcome"))

    def request(self):
        out = bytearray(82)
        kind = self.call("request", out)
        return Request(Ask(kind), *struct.unpack("<IH12s64s", out)) if kind else None

    def poll(self):
        super().poll()
        while self.answers and (self._store() if self.calling else self._serve()):
            super().poll()

    def _write(self, data):
        if self.succeeds:
            self.stored = bytes(data)
            self.writes.append((self.stored, len(self.packets)))
        return self.succeeds

    def _store(self):
        data = bytearray(64)
        return self.call("resumption", data) and self.call("stored", self._write(data)) == OK

    def _serve(self):
        request = self.request()
        if not request:
            return False
        if request.kind == Ask.FIND:
            row = self.stored and self.stored + self.peer
            return self.call("found", request.serial, row, len(row), self.renew) == OK
        return self.call("written", request.serial, self._write(request.resumption)) == OK
