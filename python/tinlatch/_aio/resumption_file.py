"""A caller's resumption, in a file that several processes may share. It holds a device's bytes."""

from __future__ import annotations

import asyncio
import itertools
import os
import sys
from contextlib import ExitStack, suppress

from .. import _files
from .._errors import FileError
from .._sansio.channel import Channel
from .._sansio.resumption import RESUMPTION_SIZE, WakeOutcome
from .driver import logger

_SIZES = (0, RESUMPTION_SIZE)  # It is replaced whole, so a file of any other size is not ours.
_NOT_ONE = "this file holds something other than a resumption; name one that does not exist yet"


class ResumptionFile:
    def __init__(self, path: _files.Path) -> None:
        self._path = os.path.realpath(path)
        self._given = path
        self._writing: asyncio.Future[bool] | None = None

    def wake(self, channel: Channel) -> None:
        """Blocks until the wake may leave. The lock spans the read and the write, so that no two
        callers use one counter."""
        with _files.editing(self._given):
            channel.wake(self._read())
            if channel.wake_outcome is WakeOutcome.DAMAGED:
                self._set_aside()
            while channel.wake_outcome is WakeOutcome.PENDING and channel.work(1):
                if channel.resumption is not None:
                    break
            if (following := channel.resumption) is not None:
                channel.resumption_stored(following, self._write(following))

    def keep(self, resumption: bytes) -> None:
        """Starts to write what a session has given."""
        self._writing = asyncio.ensure_future(asyncio.to_thread(self._keep, resumption))

    async def finish(self) -> None:
        if self._writing is not None:
            await self._writing

    def _keep(self, resumption: bytes) -> bool:
        try:
            with _files.editing(self._given):
                return self._write(resumption)
        except FileError as error:
            return _unstored(error)

    def _read(self) -> bytes | None:
        if not os.path.exists(self._path):
            return None
        with _files.located(self._given):
            if not os.path.isfile(self._path) or os.path.getsize(self._path) not in _SIZES:
                raise FileError(_NOT_ONE)
            data = _files.read_bytes(self._given, RESUMPTION_SIZE)
            text = data.replace(b"\0", b"").decode(errors="replace")  # It may be UTF-16.
            if _files.holds_secret(text) or any(map(_files.looks_like_key, text.split())):
                raise FileError(_NOT_ONE)
        return data

    def _set_aside(self) -> None:
        """It may be some other file, whose name was given by mistake."""
        names = (f"{self._path}.damaged-{number}" for number in itertools.count(1))
        aside = next(name for name in names if not os.path.lexists(name))
        with _files.located(self._given):
            os.rename(self._path, aside)
        logger.warning("what is no intact resumption is kept as %s", _files.shown(aside))

    def _write(self, resumption: bytes) -> bool:
        try:
            with ExitStack() as stack, _files.located(self._given):
                spent = None
                with suppress(FileNotFoundError):
                    os.chmod(self._path, 0o600)  # The new file takes its mode.
                if sys.platform != "win32":  # It cannot replace a file that is open.
                    with suppress(FileNotFoundError):
                        spent = stack.enter_context(open(self._path, "r+b", buffering=0))
                _files.replace(self._given, resumption, secret=True)
                if spent is not None:  # Or its freed block would open the wake that follows.
                    spent.write(bytes(RESUMPTION_SIZE))
                    os.fsync(spent.fileno())
        except FileError as error:
            return _unstored(error)
        return True


def _unstored(error: FileError) -> bool:
    logger.warning("the resumption could not be stored: %s", error)
    return False
