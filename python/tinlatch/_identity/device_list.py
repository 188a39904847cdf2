"""The devices to be provisioned, as the rows of a spreadsheet's export."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count, islice

from .. import _files
from .._errors import DuplicatePeerError, FileError, InputError, PeerNameError
from .labels import OWN_COLUMNS
from .peers import _UNDECODED, MAX_PEERS_FILE_SIZE, _checked_name, _normal_name

MAX_DEVICES = 250_000
MAX_COLUMNS = 256

_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 100
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?(?::\s*\d*)?|\(\d+ rows?\)", re.IGNORECASE)
_RULE = re.compile(r"[-:+= ]*|```")  # What a table in text has below its headings, or at its end.
_AS_TEXT = re.compile(r'="([^"]*)"')  # How exports stop a spreadsheet from dropping zeros.


def read_devices(path: _files.Path) -> list[dict[str, str]]:
    """The rows of a CSV file by their headings, of which one must be `name`."""
    data = _files.read_bytes(path, MAX_PEERS_FILE_SIZE)

    def rows(separator: str) -> Iterator[list[str]]:
        lines = (f"{line}\n" for line in _files.lines_in(path, data))
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)

    with _files.located(path):
        found = [(*_find_headings(rows(separator)), separator) for separator in _SEPARATORS]
        number, headings, separator = max(found, key=lambda each: len(each[1]))
        if not headings:
            raise FileError('no column has the heading "name"')
        with _in_row(number):
            columns = _columns(headings)
        return checked(_devices(islice(rows(separator), number, None), number + 1, columns))


def checked(rows: Iterable[tuple[int, Mapping[str, str]]]) -> list[dict[str, str]]:
    """The numbered devices, with their names as a peers file has them."""
    devices, row_of = list[dict[str, str]](), dict[str, int]()
    for number, device in rows:
        with _in_row(number):
            if len(devices) == MAX_DEVICES:
                raise FileError(f"a batch has at most {MAX_DEVICES:,} devices")
            if not _normal_name(device.get("name", "")):
                raise PeerNameError("the name is empty")
            if any(map(_UNDECODED.search, [*device, *device.values()])):
                raise FileError('this is in an old code page; save the file as "CSV UTF-8"')
            if taken := next((column for column in device if column in OWN_COLUMNS), None):
                raise FileError(f'the manifest has its own column "{taken}"; rename this one')
            name = _checked_name(device["name"])
            if (first := row_of.setdefault(name, number)) != number:
                cause = f'duplicate name: "{_files.shown(name)}" is in row {first} too'
                raise DuplicatePeerError(cause)
        devices.append({**device, "name": name})
    if not devices:
        raise FileError("there are no devices")
    return devices


@contextmanager
def _in_row(number: int) -> Iterator[None]:
    """Rows are counted as a spreadsheet shows them, and one may take several lines."""
    try:
        yield
    except InputError as error:
        if error.line is None:
            error.cause = f"row {number}: {error.cause}"
        raise
    except csv.Error:
        raise FileError(f"row {number}: a cell is too long, or its quotes do not match") from None


def _cell(text: str) -> str:
    text = text.strip().strip(_files.INVISIBLE).strip()
    return match[1] if (match := _AS_TEXT.fullmatch(text)) else text


def _find_headings(rows: Iterator[list[str]]) -> tuple[int, list[str]]:
    """The first row that has the cell `name`, with its number; or an empty one."""
    with suppress(csv.Error):
        for number, row in enumerate(islice(rows, _MAX_TITLE_ROWS), 1):
            if "name" in (_cell(text).casefold() for text in row):
                return number, list(map(_cell, row))
    return 0, []


def _columns(headings: list[str]) -> list[str]:
    """An empty heading stays empty."""
    if len(headings) > MAX_COLUMNS:
        raise FileError(f"there are more than {MAX_COLUMNS} columns")
    columns = ["name" if heading.casefold() == "name" else heading for heading in headings]
    if twice := next((column for column in columns if column and columns.count(column) > 1), None):
        raise FileError(f'two columns have the heading "{_files.shown(twice)}"')
    return columns


def _devices(
    rows: Iterator[list[str]], first: int, columns: list[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    for number in count(first):
        with _in_row(number):
            if (row := next(rows, None)) is None:
                return
            cells = list(map(_cell, row))
            if all(map(_RULE.fullmatch, cells)):
                continue
            if any(cells[len(columns) :]):
                raise FileError("there are more cells than headings; quote a cell with a separator")
            device = dict.fromkeys(filter(None, columns), "")
            for place, (column, cell) in enumerate(zip(columns, cells, strict=False), 1):
                if cell:
                    device[column or f"column {place}"] = cell
            if "name" in map(str.casefold, cells):
                raise FileError("the headings are repeated here; keep one table in the file")
            if _TOTAL.fullmatch(device["name"]):
                raise FileError("this looks like a row of totals, not a device; remove it")
            if _ROUNDED_NUMBER.fullmatch(device["name"]):
                raise PeerNameError("the spreadsheet has rounded this name; format it as text")
        yield number, device
