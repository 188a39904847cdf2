import asyncio
import functools
import gc
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from typing import Any

import click

from .. import _files
from .._aio.transports.base import running
from .._errors import Error, FileError
from .._identity.keys import MAX_KEY_FILE_SIZE
from .._identity.psk import PresharedKey
from .._sansio.options import SUITES
from ..gateway import Gateway, Limits, _control, _metrics, start_gateway
from ..gateway._log import JsonLines, log, logger
from ..gateway._mqtt.bridge import Bridge
from ..gateway._mqtt.broker import Broker
from ..gateway._mqtt.topics import Topics
from ..gateway._server import DEFAULT_OPTIONS, check_suite
from . import _common, _config_file, _json_lines, _legacy, _offers, _password, _rotation

_MOST_DESCRIPTORS = 1 << 20

_option = functools.partial(click.option, show_default=True)


def _limit(name: str, metavar: str, meaning: str) -> Callable[..., Any]:
    flag = f"--{name.replace('_', '-')}"
    return _option(flag, metavar=metavar, default=getattr(Limits, name), help=meaning)


@click.command("gateway", epilog=_common.ADDRESSES)
@click.argument("addresses", metavar="ADDRESS...", nargs=-1, required=True)
@_config_file.option
@_option(
    "-i",
    "--identity",
    metavar="KEY",
    required=True,
    multiple=True,
    help=f"Our secret key file. {_common.REPEAT}",
)
@_option("--peers", metavar="FILE", required=True, help="Who may call. Changes count at once.")
@_option(
    "--next-key",
    metavar="PUBLIC_KEY|FILE",
    help="One of our keys, or its voucher: it is handed to devices that call another.",
)
@_option("--replace-keys", is_flag=True, help="Let devices replace their keys in the peers file.")
@_option("--to", metavar="URL", help="The broker: mqtt://HOST:PORT or mqtts://HOST:PORT.")
@_option("--credentials", metavar="FILE", help="The broker's user name, then a line of password.")
@_option("--ca", metavar="FILE", help="Certificates to trust for mqtts, in place of the system's.")
@_option("--client-cert", metavar="FILE", help="Our certificate for mqtts, in PEM.")
@_option("--client-key", metavar="FILE", help="Its secret key, if that is not in the same file.")
@_option("--alpn", metavar="NAME", multiple=True, help="A protocol name to offer in TLS.")
@_option("--client-id", metavar="ID", help="Our MQTT client id; random by default.")
@_option("--prefix", metavar="TOPIC", default="tinlatch", help="What topics start with.")
@_option(
    "--state",
    metavar="FILE|URL",
    help="Keep downlinks and resumptions in a SQLite file, or at postgresql://...",
)
@_option(
    "--metrics", metavar="[HOST:]PORT", help="Serve /metrics and /health; on loopback by default."
)
@_option("--control", metavar="FOLDER", help='Where to put the socket for "tinlatch show".')
@_option(
    "--suite",
    metavar="NAME",
    multiple=True,
    default=[DEFAULT_OPTIONS.suite],
    help=f"{', '.join(SUITES)}, or a Noise protocol in which devices have keys. " + _common.REPEAT,
)
@_common.psk_option
@_option(
    "--early-data", is_flag=True, help="Take a first message from inside a handshake or a wake."
)
@_option(
    "--timeout",
    metavar="SECONDS",
    default=DEFAULT_OPTIONS.timeout,
    help="For a handshake, and for a device that is awaited.",
)
@_common.retry_option
@_limit("idle", "SECONDS", "End a session that is silent for this long.")
@_limit(
    "resumption_life", "SECONDS", "How long a device can resume after a handshake; 0 for never."
)
@_limit("half_open", "N", "Handshakes under way.")
@_limit("without_cookie", "N", "Handshakes a second that need no cookie.")
@_limit("downlink_ttl", "SECONDS", "The life of a downlink that names none.")
@_limit("uplinks", "N", "Uplinks that may wait to be passed on.")
@_limit("downlinks", "N", "Downlinks that may wait in all.")
@_limit("downlinks_per_device", "N", "Downlinks that may wait for one device.")
@_option("-v", "--verbose", is_flag=True, help="Log each device that comes or goes.")
@_legacy.options
def command(
    addresses: tuple[str, ...],
    identity: tuple[str, ...],
    peers: str,
    next_key: str | None,
    replace_keys: bool,
    to: str | None,
    credentials: str | None,
    ca: str | None,
    client_cert: str | None,
    client_key: str | None,
    alpn: tuple[str, ...],
    client_id: str | None,
    prefix: str,
    state: str | None,
    metrics: str | None,
    control: str | None,
    suite: tuple[str, ...],
    psk_files: tuple[str, ...],
    early_data: bool,
    timeout: float,
    retry: float | None,
    verbose: bool,
    **limits: Any,
) -> None:
    """End the channels of a fleet, and bridge them to MQTT.

    Without --to, uplinks are printed as lines of JSON, and downlinks are read in the same form.
    Without --credentials, TINLATCH_MQTT_USERNAME and TINLATCH_MQTT_PASSWORD are used.
    """

    def read_broker() -> Broker | None:
        if to is None:
            return None
        username, password = _credentials(credentials)
        return Broker.parse(
            to,
            username=username,
            password=password,
            ca_file=ca,
            client_cert=client_cert,
            client_key=client_key,
            alpn=alpn,
            client_id=client_id,
        )

    if to is None and any((credentials, ca, client_cert, client_key, alpn, client_id)):
        raise click.UsageError("--credentials, --ca, --alpn and the --client options need --to")
    broker, topics = read_broker(), Topics(prefix)  # A mistake shows before a port is opened.
    suites = [
        replace(
            DEFAULT_OPTIONS,
            suite=name,
            psk=tuple(map(PresharedKey.load, _offers.psk_files_of(name, suite, psk_files))),
            legacy=_legacy.allowed(),
            timeout=timeout,
            retry=retry,
            early_data=early_data,
        )
        for name in suite
    ]
    for options in suites:
        check_suite(options)  # Before a key of its type is asked for.
    keys, suites = _offers.load_keys(identity, suites)
    handed = _rotation.next_key(next_key)

    handler = JsonLines(2 if sys.stderr else os.open(os.devnull, os.O_WRONLY))
    logging.basicConfig(handlers=[handler])
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # Until there is something to read again.
    _allow_descriptors()
    bounds = Limits(**limits)

    async def serve() -> None:
        async with await start_gateway(
            addresses,
            keys,
            peers,
            options=suites,
            limits=bounds,
            state=state,
            next_key=handed,
            replace_keys=replace_keys,
        ) as gateway:
            handler.drops = gateway._registry.drops
            bridge = None if broker is None else Bridge(gateway, broker, topics)
            hung_up = functools.partial(_read_again, gateway, bridge, read_broker)
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, hung_up)
            consumer = bridge.run() if bridge else _json_lines.serve(gateway)
            await _serve(gateway, consumer, control, metrics)

    try:
        _common.run(serve())
    finally:
        handler.flush()
    log(logging.INFO, "stopped")


def _allow_descriptors() -> None:
    """The usual soft limit of 1,024 is for programs that use select."""
    import resource  # Windows has none, and imports this module for its help.

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = _MOST_DESCRIPTORS if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def _read_again(
    gateway: Gateway, bridge: Bridge | None, read_broker: Callable[[], Broker | None]
) -> None:
    log(logging.INFO, "reading_again")
    if gateway._file is not None:
        gateway._file.read_again()
    try:
        if bridge is not None and (broker := read_broker()) is not None:
            bridge.broker = broker
    except (Error, click.UsageError) as error:
        log(logging.ERROR, "credentials_not_reloaded", cause=str(error))


def _credentials(path: str | None) -> tuple[str | None, str | None]:
    if path is None:
        username, password = (
            os.environ.get(f"TINLATCH_MQTT_{x}") for x in ("USERNAME", "PASSWORD")
        )
        if password and not username:
            raise click.UsageError("TINLATCH_MQTT_PASSWORD needs TINLATCH_MQTT_USERNAME")
        lines = [username or "", password or ""]
    else:
        lines = _files.read_lines(_password.existing(path, "--credentials"), MAX_KEY_FILE_SIZE)
        name, secret, *rest = (line if _files.trim(line) else "" for line in [*lines, ""])
        with _files.located(path):
            if not name or any(rest):
                raise FileError("expected the user name on one line, and the password on the next")
            lines = [_files.trim(name), _files.exact_password(secret)]
    if any("\ud800" <= character <= "\udfff" for character in lines[0] + lines[1]):
        raise FileError("the broker's credentials are not UTF-8", path and _files.shown(path))
    return lines[0] or None, lines[1] or None


async def _serve(
    gateway: Gateway, consumer: Awaitable[None], control: str | None, metrics: str | None
) -> None:
    async with AsyncExitStack() as stack:
        consuming = await stack.enter_async_context(running(consumer))
        try:
            await stack.enter_async_context(_control.serving(gateway, control))
        except FileError as error:
            if control is not None:
                raise
            log(logging.WARNING, "no_control_socket", cause=str(error))  # The fleet matters more.
        if metrics is not None:
            await stack.enter_async_context(_metrics.serving(gateway, metrics))
        gc.freeze()  # A fleet's keys would lengthen each pause of the collector.
        log(logging.INFO, "ready")
        try:
            await asyncio.shield(consuming)
        except asyncio.CancelledError:  # A signal. Uplinks are passed on while the channels close.
            log(logging.INFO, "stopping")
            await gateway.close()
            await consuming
