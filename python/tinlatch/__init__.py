"""A secure channel for tiny devices: the other end.

All that is public is named here, or in tinlatch.gateway.
"""

from ._aio.client import open_connection
from ._aio.connection import Connection
from ._aio.logins import login, start_login_server
from ._aio.pairing import accept_pairing, pair
from ._aio.server import Limits, Server, start_server
from ._errors import (
    AddressError,
    ArgumentError,
    AuthenticationError,
    BackoffError,
    BusyError,
    ChannelError,
    DuplicatePeerError,
    Error,
    FileError,
    GroupError,
    InputError,
    InvalidPointError,
    KeyFormatError,
    KeySecrecyError,
    KeyTypeError,
    LegacyError,
    LinkError,
    LockedError,
    NotOfferedError,
    PassError,
    PassRefusedError,
    PasswordError,
    PeerNameError,
    PeerTimeoutError,
    ProtocolError,
    RandomSourceError,
    RefusedError,
    ResumptionError,
    SessionLostError,
    SizeError,
    StateError,
    StorageError,
    StretchingError,
    TruncatedError,
    UnconfirmedPairingError,
    UnknownPeerError,
    UnusableKeyError,
    UsageError,
)
from ._identity.device_list import read_devices
from ._identity.factory import provision_devices
from ._identity.groups import LEGACY_KEY_TYPES
from ._identity.keys import KEY_TYPES, PublicKey, SecretKey
from ._identity.parameters import load_group
from ._identity.passes import Hours, Pass, SignedPass, Terms
from ._identity.passwords import Password, PasswordRecord, Stretching
from ._identity.peers import Peers, add_peer, remove_peer, replace_peer
from ._identity.psk import PresharedKey
from ._identity.vouchers import Voucher
from ._sansio.channel import Channel, Counters, Input, Message, Outcome, Poll, State, Want
from ._sansio.config import Config, Link
from ._sansio.endpoint import Caller, Endpoint, Event, Tallies
from ._sansio.guard import Guard, GuardState
from ._sansio.guests import Guests
from ._sansio.keyring import Keyring, KeyringState
from ._sansio.noise import NoiseHandshake, NoiseTransport
from ._sansio.options import MAX_MESSAGE, MAX_WINDOW, MIN_MTU, PASSWORD_SUITES, SUITES, Options
from ._sansio.resumption import ResumptionKind, ResumptionRequest, Resumptions, WakeOutcome

__all__ = [
    "KEY_TYPES",
    "LEGACY_KEY_TYPES",
    "MAX_MESSAGE",
    "MAX_WINDOW",
    "MIN_MTU",
    "PASSWORD_SUITES",
    "SUITES",
    "AddressError",
    "ArgumentError",
    "AuthenticationError",
    "BackoffError",
    "BusyError",
    "Caller",
    "Channel",
    "ChannelError",
    "Config",
    "Connection",
    "Counters",
    "DuplicatePeerError",
    "Endpoint",
    "Error",
    "Event",
    "FileError",
    "GroupError",
    "Guard",
    "GuardState",
    "Guests",
    "Hours",
    "Input",
    "InputError",
    "InvalidPointError",
    "KeyFormatError",
    "KeySecrecyError",
    "KeyTypeError",
    "Keyring",
    "KeyringState",
    "LegacyError",
    "Limits",
    "Link",
    "LinkError",
    "LockedError",
    "Message",
    "NoiseHandshake",
    "NoiseTransport",
    "NotOfferedError",
    "Options",
    "Outcome",
    "Pass",
    "PassError",
    "PassRefusedError",
    "Password",
    "PasswordError",
    "PasswordRecord",
    "PeerNameError",
    "PeerTimeoutError",
    "Peers",
    "Poll",
    "PresharedKey",
    "ProtocolError",
    "PublicKey",
    "RandomSourceError",
    "RefusedError",
    "ResumptionError",
    "ResumptionKind",
    "ResumptionRequest",
    "Resumptions",
    "SecretKey",
    "Server",
    "SessionLostError",
    "SignedPass",
    "SizeError",
    "State",
    "StateError",
    "StorageError",
    "Stretching",
    "StretchingError",
    "Tallies",
    "Terms",
    "TruncatedError",
    "UnconfirmedPairingError",
    "UnknownPeerError",
    "UnusableKeyError",
    "UsageError",
    "Voucher",
    "WakeOutcome",
    "Want",
    "accept_pairing",
    "add_peer",
    "load_group",
    "login",
    "open_connection",
    "pair",
    "provision_devices",
    "read_devices",
    "remove_peer",
    "replace_peer",
    "start_login_server",
    "start_server",
]
