"""The calls of resumption.h. Each method is the C function of that name."""

from .._core import ffi, lib
from .._errors import _check
from .config import NativeConfig
from .memory import Pointer, copy, copy_unless_null

_REQUEST = ffi.typeof("tnl_resumption_request *")


class ResumptionCalls:
    __slots__ = ()

    @property
    def pointer(self) -> Pointer:
        raise NotImplementedError

    def is_resumed(self) -> bool:
        return bool(lib.tnl_channel_is_resumed(self.pointer))

    def wake(self, resumption: bytes) -> None:
        _check(lib.tnl_channel_wake(self.pointer, resumption))

    def wake_outcome(self) -> int:
        return int(lib.tnl_channel_wake_outcome(self.pointer))

    def resumption(self) -> bytes | None:
        return copy_unless_null(lib.tnl_channel_resumption(self.pointer), lib.TNL_RESUMPTION_SIZE)

    def resumption_stored(self, stored: bool) -> bool:
        """False if nothing was waiting to be stored."""
        return bool(lib.tnl_channel_resumption_stored(self.pointer, stored) == lib.TNL_OK)

    def resumption_request(self, key_size: int) -> tuple[int, int, bytes, int, bytes, bytes] | None:
        """Gives kind, serial, id, counter, resumption and peer. What is NULL is empty."""
        asked = ffi.new(_REQUEST)
        if not lib.tnl_channel_resumption_request(self.pointer, asked):
            return None
        return (
            asked.kind,
            asked.serial,
            copy(asked.id, lib.TNL_RESUMPTION_ID_SIZE),
            asked.counter,
            copy_unless_null(asked.resumption, lib.TNL_RESUMPTION_SIZE) or b"",
            copy_unless_null(asked.peer, key_size) or b"",
        )

    def resumption_found(self, serial: int, resumption: bytes, peer: bytes, renew: bool) -> bool:
        """With none, both are empty. False if the request no longer stands."""
        found = (resumption or ffi.NULL, peer or ffi.NULL)
        status = lib.tnl_channel_resumption_found(self.pointer, serial, *found, renew)
        return bool(status == lib.TNL_OK)

    def resumption_written(self, serial: int, written: bool) -> bool:
        """False if the request no longer stands."""
        return bool(lib.tnl_channel_resumption_written(self.pointer, serial, written) == lib.TNL_OK)


def add_initiator(config: NativeConfig) -> None:
    config.add_feature(lib.feature_resumption_initiator, ffi.NULL, None)


def add_responder(config: NativeConfig, on_demand: bool) -> None:
    settings = ffi.new("tnl_resumption_settings *", {"on_demand": on_demand})
    config.add_feature(lib.feature_resumption_responder, settings, None)
