"""Provisions many devices at once: all of them, or none."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Literal

from .. import _files
from .._errors import ArgumentError, DuplicatePeerError, FileError
from . import device_list, labels, provision
from .keys import PublicKey, SecretKey, _expect_type, _key_type, _refuse_issuer
from .passwords import Password, PasswordRecord
from .peers import Peers, _add_peers, _check_size, _peers_so_far
from .vouchers import Trust

PEERS_FILE, MANIFEST, LABELS = "peers.txt", "manifest.csv", "labels.html"

_SUFFIXES = {"c": ".h", "binary": ".bin"}
_UNFIT_FOR_A_FILE = re.compile(r"[^\w.\-\x80-\U0010ffff]+")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=$|\.)", re.IGNORECASE)
_MAX_STEM_SIZE = 240  # bytes, of the 255 that file systems allow
_MAX_THREADS = 4  # Each takes Argon2id's memory.


def provision_devices(
    folder: _files.Path,
    devices: Iterable[str | Mapping[str, str]],
    peers: Mapping[str, PublicKey] | None = None,
    *,
    format: Literal["c", "binary"] = "c",
    type: str = "julia",
    tables: bool = False,
    prefix: str = "device",
    spare: PublicKey | None = None,
    issuer: PublicKey | None = None,
    audience: str | None = None,
    setup_codes: bool = False,
    memory_kib: int | None = None,
    passes: int | None = None,
    enroll: _files.Path | None = None,
    manifest: bool = True,
    legacy: bool = False,
    progress: Callable[[int], object] = lambda done: None,
) -> dict[str, PublicKey]:
    """Writes a file for each device into `folder`, and then adds them all to a peers file.

    A device is a name, or a row of `read_devices`. `progress` is told how many are done. If it
    raises, or anything fails, all that was written is removed.
    """
    pinned = Peers(peers)
    _check_options(pinned, format, type, tables, prefix)
    if trust := Trust(spare, issuer, audience):
        trust.check(None, *pinned.values())
    if isinstance(devices, str):
        raise ArgumentError("devices is a list of names or of rows, not one text")
    if not setup_codes and (memory_kib, passes) != (None, None):
        raise ArgumentError("memory_kib and passes need setup_codes")
    rows = device_list.checked(
        enumerate(({"name": each} if isinstance(each, str) else each for each in devices), 1)
    )
    peers_file = os.path.join(folder, PEERS_FILE) if enroll is None else enroll
    file_names = [stem + _SUFFIXES[format] for stem in _stems(row["name"] for row in rows)]
    summaries = [MANIFEST] * manifest + [LABELS] * setup_codes
    # A clash is found now, and not after minutes of work.
    _check_new(rows, peers_file, type)
    _check_room(rows, peers_file, SecretKey.generate(type, legacy=legacy).public_key)
    _check_absent(os.path.join(folder, name) for name in (*summaries, *file_names))

    added, entries, stickers = {}, [], []
    with ExitStack() as undo, closing(_codes(len(rows), memory_kib, passes)) as codes:

        def create(name: str, data: bytes) -> None:
            _files.create_secret(path := os.path.join(folder, name), data)
            undo.callback(os.unlink, path)

        if not os.path.isdir(folder):
            with _files.located(folder):
                os.mkdir(folder, 0o700)
            undo.callback(os.rmdir, folder)
        _files.check_replaceable(peers_file)
        for row, file_name in zip(rows, file_names, strict=True):
            name, key = row["name"], SecretKey.generate(type, legacy=legacy)
            entry, record = (
                {"name": name, "file": file_name, "public_key": str(key.public_key)},
                None,
            )
            if setup_codes:
                code, record = next(codes)
                entry["setup_code"] = labels.grouped(code)
                stickers.append(labels.label(name, code))
            if format == "binary":
                create(file_name, provision.binary_record(key, pinned, tables, record, trust))
            else:
                create(file_name, provision.c_header(key, pinned, tables, prefix, record, trust))
            added[name] = key.public_key
            entries.append(entry | row)
            progress(len(added))
        if manifest:
            create(MANIFEST, labels.manifest(entries))
        if setup_codes:
            create(LABELS, labels.sheet(stickers))
        _add_peers(peers_file, added)
        undo.pop_all()
    return added


def _check_options(peers: Peers, form: str, key_type: str, tables: bool, prefix: str) -> None:
    _refuse_issuer(key_type)
    if form not in _SUFFIXES:
        raise ArgumentError('format is "c" or "binary"')
    if not provision.C_NAME.fullmatch(prefix):
        raise ArgumentError("prefix must be a C identifier")
    if tables and not _key_type(key_type).table_size:
        raise ArgumentError(f"keys of type {key_type} have no tables")
    for key in peers.values():
        _expect_type(key.type, key_type)


def _check_new(rows: list[dict[str, str]], peers_file: _files.Path, key_type: str) -> None:
    known = _peers_so_far(peers_file, key_type)
    if taken := next((row["name"] for row in rows if row["name"] in known), None):
        cause = f'"{_files.shown(taken)}" is already a peer; a new device needs a new name'
        raise DuplicatePeerError(cause, _files.shown(peers_file))


def _check_room(rows: list[dict[str, str]], peers_file: _files.Path, sample: PublicKey) -> None:
    size = os.path.getsize(peers_file) if os.path.exists(peers_file) else 0
    names = sum(len(row["name"].encode()) for row in rows)
    _check_size(peers_file, size + names + len(rows) * len(f"{sample} \n"))


def _check_absent(paths: Iterable[str]) -> None:
    if path := next(filter(os.path.lexists, paths), None):
        cause = "the file exists, and is never overwritten; give this batch a folder of its own"
        raise FileError(cause, _files.shown(path))


def _stems(names: Iterable[str]) -> Iterator[str]:
    """Names of files that stay in their folder, and differ on any file system."""
    taken: set[str] = set()
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(2))
    for name in names:
        base = _UNFIT_FOR_A_FILE.sub("_", name).lstrip(".-") or "_"
        base = "_" * bool(_RESERVED_ON_WINDOWS.match(base)) + base
        stem = base = base.encode()[:_MAX_STEM_SIZE].decode(errors="ignore")
        while stem.casefold() in taken:
            stem = f"{base}-{next(numbers[base.casefold()])}"
        taken.add(stem.casefold())
        yield stem


def _codes(
    count: int, memory_kib: int | None, passes: int | None
) -> Generator[tuple[str, PasswordRecord], None, None]:
    """No two are alike, since a device's record answers for any device with its password."""
    codes: dict[str, None] = {}
    while len(codes) < count:
        codes[Password.setup_code()._utf8.decode()] = None

    def with_record(code: str) -> tuple[str, PasswordRecord]:
        return code, PasswordRecord.make(Password(code), memory_kib=memory_kib, passes=passes)

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    try:
        yield from pool.map(with_record, codes)
    finally:
        pool.shutdown(cancel_futures=True)
