"""SQLite and PostgreSQL behind one face: transactions that take turns, on one versioned schema."""

from __future__ import annotations

import os
import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ... import _files
from ..._errors import AddressError, Error, FileError, LinkError
from .schema import MIGRATIONS

_LOCK_NUMBER = int.from_bytes(b"tinlatch", "big")
_CONNECT_SECONDS = 5


class Database(ABC):
    """Every call blocks. After any failure, the next transaction connects again."""

    #: Whether other gateways may be using it.
    shared: bool
    _failures: type[Exception]
    _begin: tuple[str, ...]

    def __init__(self, create: bool) -> None:
        self._create = create
        self._connection: Any = None
        #: How many times it has connected.
        self.connections = 0

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _has_schema(self) -> bool: ...

    @abstractmethod
    def _error(self, cause: str) -> Error: ...

    def _check(self) -> None:  # noqa: B027
        """Before each transaction."""

    def _statement(self, text: str) -> str:
        return text

    def run(self, statement: str, *values: object) -> list[Any]:
        cursor = self._connection.execute(self._statement(statement), values)
        return list(cursor) if cursor.description else []

    def run_for_each(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        self._connection.cursor().executemany(self._statement(statement), rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """No other runs beside it, and it is on the disk once the block has ended."""
        try:
            if is_new := self._connection is None:
                self._connection = self._connect()
                self.connections += 1
            self._check()
            for statement in self._begin:
                self.run(statement)
            if (is_empty := is_new and not self._has_schema()) and not self._create:
                raise self._error("no gateway has kept its state here")
            self._migrate(0 if is_empty else self._version())
            yield
            self.run("COMMIT")
        except BaseException as error:
            self.close()
            if isinstance(error, self._failures):
                raise self._error(" ".join(str(error).split())) from None
            raise

    def _version(self) -> int:
        match self.run("SELECT version FROM tinlatch_meta"):
            case [(int(version),)] if version > len(MIGRATIONS):
                raise self._error(f"the state has version {version}; upgrade tinlatch to use it")
            case [(int(version),)] if version > 0:
                return version
        raise self._error("the state is damaged: it has no version")

    def _migrate(self, version: int) -> None:
        for number, statements in enumerate(MIGRATIONS[version:], version + 1):
            for statement in statements:
                self.run(statement)
            self.run("UPDATE tinlatch_meta SET version = ?", number)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            with suppress(self._failures):
                connection.close()


class _SQLite(Database):
    shared, _failures, _begin = False, sqlite3.Error, ("BEGIN EXCLUSIVE",)

    def __init__(self, path: _files.Path, create: bool) -> None:
        super().__init__(create)
        self._path, self._inode = path, 0

    def _connect(self) -> Any:
        with _files.located(self._path):
            if self._create and not self.connections:
                with suppress(FileExistsError):
                    os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))
            if not os.path.isfile(self._path):
                raise FileError("the state must be a file, and is missing or something else")
            self._inode = os.stat(self._path).st_ino
        address = f"{Path(self._path).absolute().as_uri()}?mode=rw"
        self._connection = sqlite3.connect(
            address, 1, isolation_level=None, check_same_thread=False, uri=True
        )
        self.run("PRAGMA locking_mode = EXCLUSIVE")
        if self.run("SELECT 1 FROM sqlite_master") and not self._has_schema():
            raise self._error("this database is some other program's")
        if self.run("PRAGMA quick_check(1)") != [("ok",)]:
            raise self._error("malformed")
        with _files.located(self._path):
            os.chmod(self._path, 0o600)  # Its log takes the same mode.
        self.run("PRAGMA journal_mode = WAL")
        self.run("PRAGMA secure_delete = ON")  # A spent resumption opens the wakes after it.
        self.run("PRAGMA synchronous = FULL")
        return self._connection

    def _check(self) -> None:
        with _files.located(self._path):
            if os.stat(self._path).st_ino != self._inode:
                raise FileError("the state was replaced while it was in use")

    def _has_schema(self) -> bool:
        return bool(self.run("SELECT 1 FROM sqlite_master WHERE name = 'tinlatch_meta'"))

    def _error(self, cause: str) -> Error:
        if "locked" in cause:
            cause = "the state is in use; a file serves one gateway, and PostgreSQL several"
        elif "malformed" in cause or "not a database" in cause:
            cause = "the state is damaged, or is no SQLite file; restore it, or move it away"
        elif "I/O error" in cause:
            cause = "the state cannot be written: its disk is full, or has failed"
        return FileError(cause, _files.shown(self._path))


class _PostgreSQL(Database):
    shared, _begin = True, ("BEGIN", f"SELECT pg_advisory_xact_lock({_LOCK_NUMBER})")

    def __init__(self, url: str, create: bool) -> None:
        super().__init__(create)
        try:
            import psycopg
        except ImportError:
            raise AddressError(
                'PostgreSQL needs psycopg: pip install "tinlatch[postgres]"'
            ) from None
        self._psycopg, self._failures = psycopg, psycopg.Error
        patience = {
            "connect_timeout": _CONNECT_SECONDS,
            "tcp_user_timeout": 2000 * _CONNECT_SECONDS,
        }
        try:
            self._settings: dict[str, Any] = patience | psycopg.conninfo.conninfo_to_dict(url)
        except (psycopg.Error, ValueError):  # Its message would repeat any password.
            raise AddressError("the state's address is postgresql://USER@HOST:PORT/NAME") from None

    def _connect(self) -> Any:
        self._connection = self._psycopg.connect(
            autocommit=True, client_encoding="UTF8", **self._settings
        )
        if self.run("SHOW server_encoding") != [("UTF8",)]:
            raise self._error("its encoding must be UTF8")
        # A gateway that freezes in its turn must not keep the others waiting.
        self.run(f"SET idle_in_transaction_session_timeout = {1000 * _CONNECT_SECONDS}")
        self.run("SET default_transaction_isolation = 'read committed'")
        if self.run("SHOW synchronous_commit") == [("off",)]:
            self.run("SET synchronous_commit = on")
        return self._connection

    def _statement(self, text: str) -> str:
        return text.replace("?", "%s")

    def _has_schema(self) -> bool:
        return self.run("SELECT to_regclass('tinlatch_meta')") != [(None,)]

    def _error(self, cause: str) -> Error:
        return LinkError(f"the state's database: {cause}")


# It may hold a password, which must not become a file's name.
_LIKE_AN_ADDRESS = re.compile(
    r"://|\b(?:host|dbname|user|password)=|\bpostgres(?:ql)?:", re.IGNORECASE
)


def database_at(where: _files.Path, *, create: bool = True) -> Database:
    if isinstance(where, str) and where.startswith(("postgresql://", "postgres://")):
        return _PostgreSQL(where, create)
    if isinstance(where, str) and _LIKE_AN_ADDRESS.search(where):
        raise AddressError("the state is a file's path, or an address that starts postgresql://")
    return _SQLite(where, create)
