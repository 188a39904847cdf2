"""Options and habits that the commands share."""

import asyncio
import functools
import os
import signal
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import TypeVar

import click

from .._errors import InputError
from .._files import looks_like_key, printable
from .._identity.groups import LEGACY_KEY_TYPES
from .._identity.keys import KEY_TYPES, PublicKey, SecretKey
from .._identity.psk import PresharedKey
from .._sansio import suites
from .._sansio.options import PASSWORD_SUITES, SUITES, Options
from . import _legacy

_Command = TypeVar("_Command", bound=Callable[..., None])


def type_option(*other_types: str) -> Callable[[_Command], _Command]:
    return click.option(
        "-t",
        "--type",
        "key_type",
        type=click.Choice([*KEY_TYPES, *other_types, *LEGACY_KEY_TYPES]),
        metavar="TYPE",
        default=KEY_TYPES[0],
        show_default=True,
        help=f"The type of key to make: {', '.join([*KEY_TYPES, *other_types])}; or with --legacy, "
        f"{', '.join(LEGACY_KEY_TYPES)}.",
    )


timeout_option = click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    default=Options.timeout,
    show_default=True,
    help="Give up on a peer that is silent for this long.",
)

retry_option = click.option(
    "--retry",
    metavar="SECONDS",
    type=float,
    help="The least pause before a resend. By default it follows the round trip.",
)

psk_option = click.option(
    "--psk-file",
    "psk_files",
    metavar="FILE",
    multiple=True,
    help="The pre-shared key, for each psk modifier of the suite.",
)


def last_given(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """The callback of an option that only a listener can repeat."""
    if len(set(values)) > 1:
        say(f"only the last {option.opts[0]} counts here")
    return values[-1] if values else None


_SUITES = (
    f"{' or '.join(SUITES)}; a protocol name such as Noise_XX_25519_ChaChaPoly_SHA256; or with a "
    f"password, {' or '.join(PASSWORD_SUITES)}. The first is the default."
)
REPEAT = "Repeat it to serve several; a caller that names none gets the last."

_CHANNEL_PARAMETERS = (
    psk_option,
    click.option(
        "--anonymous",
        is_flag=True,
        help="Talk to a peer that the suite gives no key, and so could be anyone.",
    ),
    timeout_option,
    retry_option,
    _legacy.options,
)

ADDRESSES = (
    "ADDRESS is tcp://HOST:PORT, udp://HOST:PORT, ws://HOST:PORT, wss://HOST:PORT, "
    "serial://DEVICE?baud=N or ble://NAME."
)


def channel_parameters(*, listening: bool) -> Callable[[_Command], _Command]:
    """A listener gets tuples for -i and --suite, and a caller one value or None."""
    repeatable = functools.partial(
        click.option, multiple=True, callback=None if listening else last_given
    )
    parameters = (
        click.argument("address"),
        repeatable(
            "-i", "--identity", metavar="KEY", help=f"Our secret key file. {REPEAT * listening}"
        ),
        repeatable("--suite", metavar="NAME", help=f"{_SUITES} {REPEAT * listening}"),
        *_CHANNEL_PARAMETERS,
    )

    def decorate(command: _Command) -> _Command:
        for parameter in reversed(parameters):
            command = parameter(command)
        return command

    return decorate


def pipe_options(
    suite: str | None,
    timeout: float,
    *,
    password: bool = False,
    psk_files: Iterable[str] = (),
    anonymous: bool = False,
    retry: float | None = None,
) -> Options:
    """A message is confirmed once it is passed on, and a peer that vanishes is noticed."""
    if suite is None:
        suite = PASSWORD_SUITES[0] if password else Options.suite
    elif (suite in PASSWORD_SUITES) != password:
        suites.find(suite)  # An unknown name has its own error.
        needs = "keys, not a password" if password else "--password-file or --ask-password"
        raise click.UsageError(f"the suite {suite} takes {needs}")
    return Options(
        suite=suite,
        psk=tuple(map(PresharedKey.load, psk_files)),
        anonymous=anonymous,
        legacy=_legacy.allowed(),
        timeout=timeout,
        retry=retry,
        keepalive=max(timeout / 3, 0.001),
        hold_confirmations=True,
    )


def required(value: str | None, option: str) -> str:
    """An option that only a password can stand in for."""
    if value is None:
        raise click.UsageError(f"Missing option '{option}', or a password in place of keys.")
    return value


def has_key(options: Options, side: int) -> bool:
    """Whether the suite gives a static key to the initiator (0) or the responder (1)."""
    return options._suite.keys[side] != "N"


def load_identity(path: str | None, options: Options, side: int) -> SecretKey | None:
    if path is None and not has_key(options, side):
        return None
    return SecretKey.load(required(path, "-i"), options.key_type)


def public_key_option(text: str, key_type: str | None, option: str = "--peer") -> PublicKey:
    """A key, or the name of a file that holds one."""
    if not looks_like_key(text) and os.path.exists(text):
        return PublicKey.load(text, key_type)
    try:
        return PublicKey.parse(text, key_type)
    except InputError as error:
        error.path = option
        if error.cause.startswith("this is not a key"):
            error.cause += "; nor is there a file of this name"
        raise


def say(text: str) -> None:
    """Messages for people go to standard error."""
    click.echo(f"tinlatch: {printable(text)}", err=True)


def run(work: Awaitable[None]) -> int | None:
    """Runs a command's coroutine. If a signal stops it, it unwinds, and the signal is returned."""

    async def until_signalled() -> int | None:
        task = asyncio.ensure_future(work)
        received: list[int] = []

        def stop(number: int) -> None:
            received.append(number)
            task.cancel()

        with suppress(NotImplementedError):  # Windows raises KeyboardInterrupt.
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop, number)
        await asyncio.wait([task])
        if received and task.cancelled():
            return received[0]
        task.result()
        return None

    return asyncio.run(until_signalled())


def exit_if_signalled(number: int | None) -> None:
    if number is not None:
        say("stopped before the end")
        raise SystemExit(128 + number)
