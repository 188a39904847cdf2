"""A TOML file that gives a command's options. The command line overrides it."""

import difflib
import os
import sys
from typing import Any

import click

from .. import _files
from .._errors import FileError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_VERSION = 1
_MAX_SIZE = 1024 * 1024
_PATHS = ("FILE", "FOLDER", "KEY", "FILE|URL", "PUBLIC_KEY|FILE")


def _load(context: click.Context, own: click.Parameter, path: str | None) -> None:
    if path is None:
        return
    parameters = {p.opts[-1].lstrip("-"): p for p in context.command.params if p is not own}
    defaults: dict[str, Any] = {}
    with _files.located(path):
        try:
            settings = tomllib.loads("\n".join(_files.read_lines(path, _MAX_SIZE)))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise FileError(f"this is not TOML: {error}") from None
        _check_version(settings.pop("version", _VERSION))
        for key, value in settings.items():
            if (parameter := parameters.get(key.replace("_", "-"))) is None:
                alike = difflib.get_close_matches(key, parameters, 1)
                close = f'; is it "{alike[0]}"?' if alike else ""
                raise FileError(f"there is no setting {_files.shown(key)!a}{close}")
            if parameter.name in defaults:
                raise FileError(f'"{key}" is given twice')
            repeats = parameter.multiple or parameter.nargs < 0
            values = value if repeats and isinstance(value, list) else [value]
            if not values and parameter.default:
                raise FileError(f'"{key}" is empty; leave it out for the default')
            values = [_checked(key, each, parameter, os.path.dirname(path)) for each in values]
            defaults[parameter.name or key] = values if repeats else values[0]
    context.default_map = defaults


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise FileError('"version" must be a whole number, from 1')
    if version != _VERSION:
        raise FileError(f"this file has version {version}; upgrade tinlatch to read it")


def _checked(key: str, value: Any, parameter: click.Parameter, folder: str) -> object:
    """Click would make a string of anything, and an integer of 1.5."""
    kinds: tuple[type, ...]
    if isinstance(parameter, click.Option) and parameter.is_flag:
        kinds, expected = (bool,), "true or false"
    elif parameter.type is click.INT:
        kinds, expected = (int,), "a whole number"
    elif parameter.type is click.FLOAT:
        kinds, expected = (int, float), "a number"
    else:
        kinds = (str, int) if "PORT" in (parameter.metavar or "") else (str,)
        expected = "a string that is not empty"
    if type(value) not in kinds or value == "" or "\0" in str(value):
        raise FileError(f'"{key}" must be {expected}')
    if isinstance(value, int) and value.bit_length() > 63:
        raise FileError(f'"{key}" is too large')
    if _files.holds_secret(str(value)):
        raise FileError(f'"{key}" holds a secret key; give the name of its file')
    if parameter.metavar in _PATHS and "://" not in value and not _files.looks_like_key(value):
        return os.path.join(folder, os.path.expanduser(value))
    return value


option = click.option(
    "--config",
    metavar="FILE",
    is_eager=True,
    expose_value=False,
    callback=_load,
    help="Read these options, and the addresses, from a TOML file.",
)
