"""Pinned peers, and the file that lists them."""

from __future__ import annotations

import io
import logging
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, pairwise

from .. import _files
from .._errors import (
    DuplicatePeerError,
    FileError,
    InputError,
    KeyFormatError,
    KeySecrecyError,
    PeerNameError,
)
from .._native import constants
from .keys import PublicKey, _expect_type, _refuse_issuer

MAX_PEERS_FILE_SIZE = 64 * 1024 * 1024
MAX_NAME_LENGTH = 128

_VERSION = 1
_HEADER = f"# tinlatch peers, version {_VERSION}"
_ANY_HEADER = re.compile(r"# tinlatch peers, version ([0-9]{1,4})")
_UNDECODED = re.compile("[\ud800-\udfff]")
_PUBLIC_TOKEN = re.compile(r"tnl\d+_public_", re.IGNORECASE)
_STARTS_WITH_A_TOKEN = re.compile(r"tnl1_public_\w{40}")
_WRONG_SEPARATOR = re.compile(r"[\"']?[,;|]")
_LIKE_PART_OF_A_NAME = re.compile(r"#(?:[^\s#]|\s+\d+\w?$)")
_MAX_WARNINGS = 10  # for one reading of a file


def _normal_name(name: str) -> str:
    name = " ".join(_files.trim(name).split())
    # NFC takes quadratic time, and joins at most four characters: a longer text is no name.
    return name if len(name) > 4 * MAX_NAME_LENGTH else unicodedata.normalize("NFC", name)


def _checked_name(name: str) -> str:
    name = _normal_name(name)
    if not name:
        raise PeerNameError("the peer has no name; each line is PUBLIC_KEY NAME")
    if _files.holds_secret(name):
        raise KeySecrecyError("a secret key stands in the name; each line is PUBLIC_KEY NAME")
    if _PUBLIC_TOKEN.search(name):
        raise PeerNameError("a key stands in the name; each line is PUBLIC_KEY NAME")
    if len(name) > MAX_NAME_LENGTH:
        raise PeerNameError(f"the name is longer than {MAX_NAME_LENGTH} characters")
    if _UNDECODED.search(name):
        raise PeerNameError("the name is in an old code page; save the file as UTF-8")
    if forbidden := _files.CONTROL.search(name):
        raise PeerNameError(f"the name holds the control character U+{ord(forbidden[0]):04X}")
    if _files.without_comment(name) != name:
        raise PeerNameError('a name cannot be in quotes, nor can a word of it start with "#"')
    return name


def _id_of(raw: bytes) -> int:
    """As a number, which takes less memory."""
    return int.from_bytes(raw[: constants.TNL_PEER_ID_SIZE], "big")


class Peers(Mapping[str, PublicKey]):
    """Public keys by name. A server sees a change to its peers at the next handshake."""

    def __init__(self, peers: Mapping[str, PublicKey] | None = None) -> None:
        self._keys: dict[str, PublicKey] = {}
        # Names by their keys' ids; and apart, those of any further keys with one of these ids.
        self._by_id: dict[int, str] = {}
        self._sharing_an_id: dict[int, dict[PublicKey, str]] = {}
        self._prepared: dict[PublicKey, bytes] = {}
        for name, key in (peers or {}).items():
            self.add(name, key)

    @classmethod
    def load(cls, path: _files.Path, type: str | None = None) -> Peers:
        """Reads a peers file. Every key must have `type`, if given."""
        return _parse(
            path, _files.lines_in(path, _files.read_bytes(path, MAX_PEERS_FILE_SIZE)), type
        )

    def save(self, path: _files.Path) -> None:
        """Replaces a peers file atomically. To keep its comments, use `add_peer`."""
        with _files.editing(path):
            _write(path, [_HEADER, *(f"{key} {name}" for name, key in self.items())])

    def add(self, name: str, key: PublicKey) -> None:
        """Pins a peer, whose name and key must both be new."""
        if not isinstance(key, PublicKey):
            raise KeyFormatError(f"a peer needs a PublicKey, not a {key.__class__.__name__}")
        _refuse_issuer(key.type)
        name = _checked_name(name)
        if name in self._keys:
            raise DuplicatePeerError(f'duplicate name: "{_files.shown(name)}" is already a peer')
        if (owner := self.name_of(key)) is not None:
            raise DuplicatePeerError(
                f'duplicate key: it already belongs to "{_files.shown(owner)}"'
            )
        self._keys[name], short_id = key, _id_of(key.raw)
        if self._by_id.setdefault(short_id, name) is not name:
            self._sharing_an_id.setdefault(short_id, {})[key] = name

    def remove(self, name: str) -> None:
        """Unpins a peer. Its open sessions go on."""
        key = self._keys.pop(_normal_name(name))
        self._prepared.pop(key, None)
        others = self._sharing_an_id.pop(short_id := _id_of(key.raw), {})
        if key in others:
            del others[key]
        elif others:
            self._by_id[short_id] = others.popitem()[1]
        else:
            del self._by_id[short_id]
        if others:
            self._sharing_an_id[short_id] = others

    def name_of(self, key: PublicKey) -> str | None:
        if not isinstance(key, PublicKey):
            return None
        name = self._by_id.get(short_id := _id_of(key.raw))
        if name is None or (first := self._keys[name]) is key or first == key:
            return name
        return self._sharing_an_id.get(short_id, {}).get(key)

    def _copy(self) -> Peers:
        """Checks nothing again, so it is quick for a whole fleet."""
        copy = Peers()
        vars(copy).update((name, table.copy()) for name, table in vars(self).items())
        copy._sharing_an_id = {short: keys.copy() for short, keys in self._sharing_an_id.items()}
        return copy

    def _missing_from(self, other: Peers) -> dict[str, PublicKey]:
        """The names that have another key there, or none."""
        theirs = other._keys.get
        return {n: k for n, k in self._keys.items() if theirs(n) is not k and theirs(n) != k}

    def _with_id(self, short_id: bytes) -> tuple[PublicKey, ...]:
        name = self._by_id.get(number := _id_of(short_id))
        return () if name is None else (self._keys[name], *self._sharing_an_id.get(number, ()))

    def _with_bytes(self, raw: bytes) -> tuple[str, PublicKey] | None:
        """The name and the key of the peer that has proved these."""
        if (name := self._by_id.get(number := _id_of(raw))) is None:
            return None
        if (first := self._keys[name]).raw == raw:
            return name, first
        others = self._sharing_an_id.get(number, {})
        return next(((name, key) for key, name in others.items() if key.raw == raw), None)

    def _prepare(self, key: PublicKey) -> bytes:
        """Done at a peer's first handshake, and once, so that a large file loads quickly."""
        if key not in self._prepared:
            self._prepared[key] = key._prepare()[0]
        return self._prepared[key]

    def __getitem__(self, name: str) -> PublicKey:
        return self._keys[_normal_name(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def read_peer_lines(path: _files.Path) -> list[str]:
    """For a reader that parses only the lines that have changed. Junk is refused at once."""
    lines = []
    for line in _files.lines_in(path, _files.read_bytes(path, MAX_PEERS_FILE_SIZE)):
        lines.append(line)
        if not _STARTS_WITH_A_TOKEN.match(line):
            with _files.located(path, len(lines)):
                _add_line(Peers(), line, None)
    return lines


def add_peer(path: _files.Path, name: str, key: PublicKey) -> None:
    """Adds a peer to a peers file atomically, keeping its comments. A missing file is created."""
    _add_peers(path, {name: key})


def remove_peer(path: _files.Path, *names: str) -> None:
    """Removes these peers' lines from a peers file, all or none. The other lines stay."""
    with _editing(path) as (peers, lines):
        gone = {_known_name(peers, name) for name in names}
        _write(path, (line for line in lines() if _name_on(line) not in gone))


def replace_peer(path: _files.Path, name: str, key: PublicKey) -> None:
    """Gives a peer a new key of the same type, atomically. Its line keeps its place and comment."""
    with _editing(path) as (peers, lines):
        name = _known_name(peers, name)
        old = peers[name]
        peers.remove(name)
        peers.add(name, key)
        _expect_type(key.type, old.type)
        _write(path, _with_keys(lines(), {name: key}))


def _replace_keys(
    path: _files.Path, changes: Mapping[str, tuple[PublicKey, PublicKey]]
) -> list[str]:
    """Gives each name its second key if it still has the first. Says which have the second now."""
    with _editing(path) as (peers, lines):
        keys = {
            name: new
            for name, (old, new) in changes.items()
            if peers.name_of(old) == name and peers.name_of(new) is None
        }
        if keys:
            _write(path, _with_keys(lines(), keys))
        return [n for n, (_, new) in changes.items() if n in keys or peers.name_of(new) == n]


def _with_keys(lines: Iterable[str], keys: Mapping[str, PublicKey]) -> Iterator[str]:
    for line in lines:
        key = keys.get(_name_on(line))
        yield line.replace(_files.without_comment(line).split()[0], str(key), 1) if key else line


def _pin_once(path: _files.Path, name: str, key: PublicKey) -> None:
    """A key that is there already keeps its name, even if another process has just added it."""
    with _editing(path, create=True) as (peers, lines):
        if peers.name_of(key) is None:
            peers.add(name, key)
            _write(path, chain(lines(), [f"{key} {_normal_name(name)}"]))


def _add_peers(path: _files.Path, added: Mapping[str, PublicKey]) -> None:
    with _editing(path, create=True) as (peers, lines):
        for name, key in added.items():
            peers.add(name, key)
        _write(path, chain(lines(), (f"{key} {_normal_name(name)}" for name, key in added.items())))


@contextmanager
def _editing(
    path: _files.Path, *, create: bool = False
) -> Iterator[tuple[Peers, Callable[[], Iterator[str]]]]:
    """Under the file's lock: its peers, and a way to read its lines again."""
    with _files.editing(path), _files.located(path):
        new = create and not os.path.exists(path)
        data = _HEADER.encode() if new else _files.read_bytes(path, MAX_PEERS_FILE_SIZE)

        def lines() -> Iterator[str]:
            """Without the empty one that follows the last line end."""
            pairs = pairwise(chain(_files.lines_in(path, data), [None]))
            return (line or "" for line, following in pairs if line or following is not None)

        yield _parse(path, lines(), None), lines


def _known_name(peers: Peers, name: str) -> str:
    if name not in peers:
        raise PeerNameError(f'no peer is named "{_files.shown(name)}"')
    return _normal_name(name)


def _name_on(line: str) -> str:
    """Of a line that has been parsed; empty if it has no peer."""
    return _normal_name("".join(_files.without_comment(line).split(maxsplit=1)[1:]))


def _write(path: _files.Path, lines: Iterable[str]) -> None:
    buffer = io.BytesIO()
    buffer.writelines(f"{line}\n".encode(errors="surrogateescape") for line in lines)
    data = buffer.getvalue()
    _check_size(path, len(data))
    _files.replace(path, data)


def _check_size(path: _files.Path, size: int) -> None:
    if size > MAX_PEERS_FILE_SIZE:
        cause = f"the file would pass the limit of {MAX_PEERS_FILE_SIZE:,} bytes"
        raise FileError(cause, _files.shown(path))


def _peers_so_far(path: _files.Path, key_type: str) -> Peers:
    """Of a peers file that is about to be added to, and so need not exist."""
    return Peers.load(path, key_type) if os.path.exists(path) else Peers()


def _parse(path: _files.Path, lines: Iterable[str], key_type: str | None) -> Peers:
    peers, warnings = Peers(), 0
    for number, line in enumerate(lines, 1):
        if "#" in line and warnings < _MAX_WARNINGS:
            warnings += _warn_of_cut_name(path, number, line)
        try:
            _add_line(peers, line, key_type)
        except InputError:
            with _files.located(path, number):
                raise
    return peers


def _warn_of_cut_name(path: _files.Path, number: int, line: str) -> bool:
    """As in "Apartment #12". The comment is not repeated, since it may hold anything."""
    if not (_LIKE_PART_OF_A_NAME.match(_files.split_comment(line)[1]) and _name_on(line)):
        return False
    logging.getLogger("tinlatch").warning(
        'warning: %s, line %d: the name is only "%s", since " #" begins a comment; '
        'for a longer name remove the space before "#", and for a comment write "# " and words',
        *(_files.shown(path), number, _files.shown(_name_on(line)[:MAX_NAME_LENGTH])),
    )
    return True


def _add_line(peers: Peers, line: str, key_type: str | None) -> None:
    text = _files.without_comment(line)
    if not text:
        header = _ANY_HEADER.fullmatch(_files.trim(line))
        if header and int(header[1]) != _VERSION:
            raise FileError(f"this file has version {header[1]}; upgrade tinlatch to read it")
        return
    if _files.holds_secret(text):
        raise KeySecrecyError('this is a secret key; "tinlatch pubkey FILE" prints its public key')
    token, *rest = text.split(maxsplit=1)
    name = "".join(rest)
    try:
        key = PublicKey.parse(token, key_type)
    except KeyFormatError:
        if cause := _wrong_layout(token, name):
            raise KeyFormatError(f"{cause}; each line is PUBLIC_KEY NAME") from None
        raise
    peers.add(name, key)


def _wrong_layout(first_word: str, rest: str) -> str | None:
    cell, *others = _WRONG_SEPARATOR.split(first_word.lstrip("\"'"), maxsplit=1)
    if others and _files.looks_like_key(cell):
        return "a space must follow the key, not a comma or the like"
    if _PUBLIC_TOKEN.search("".join([*others, rest])) and not cell.lower().startswith("tnl"):
        return "the key must come first"
    return None
