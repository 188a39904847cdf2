import functools

import click

from .. import _files
from .._aio.pairing import accept_pairing, pair
from .._identity.keys import PublicKey, SecretKey
from .._identity.peers import Peers, _checked_name, _peers_so_far, _pin_once
from .._sansio.options import PASSWORD_SUITES, Options
from . import _common, _password


@click.command("pair", epilog=_common.ADDRESSES)
@click.argument("address")
@click.option(
    "-i",
    "--identity",
    metavar="KEY",
    required=True,
    multiple=True,
    callback=_common.last_given,
    help="Our secret key file.",
)
@click.option("--peers", "peers_file", metavar="FILE", required=True, help="Add the peer here.")
@click.option("--listen", is_flag=True, help="Be the waiting end, until paired or locked.")
@click.option("--name", help="Store the other side under this name; else one made from its key.")
@click.option(
    "--suite",
    type=click.Choice(PASSWORD_SUITES),
    multiple=True,
    default=PASSWORD_SUITES[:1],
    show_default=True,
    help="Both sides must use the same. With --listen, repeat it to serve both.",
)
@_common.timeout_option
@_password.file_option
@_password.record_option
@_password.count_option
def command(
    address: str,
    identity: str,
    peers_file: str,
    listen: bool,
    name: str | None,
    suite: tuple[str, ...],
    timeout: float,
    password_file: str | None,
    record: str | None,
    count_file: str | None,
) -> None:
    """Exchange and pin keys with a peer that knows the same password or setup code.

    Without a file it prompts for the password. It prints the peer's public key.
    """
    _password.at_most_one(password_file=password_file, record=record)
    if (record or count_file) and not listen:
        raise click.UsageError("--record and --count-file need --listen")
    if len(set(suite)) > 1 and not listen:
        _common.say("only the last --suite counts here")
    suites = [Options(suite=name, timeout=timeout) for name in suite]
    key = SecretKey.load(identity, suites[-1].key_type)
    # All that can be known to fail is tried first, since a failure later costs an attempt.
    name = None if name is None else _checked_name(name)
    _load(peers_file)
    _files.check_replaceable(peers_file)

    pin = functools.partial(_pin, peers_file, name)
    if listen:
        guard = _password.guard(count_file)
        reporter = _password.Reporter(guard)

        def announce(bound: str) -> None:
            _common.say(f"listening on {bound}")
            reporter.watch()

        start = functools.partial(
            accept_pairing,
            address,
            key,
            _password.read_record(record, password_file),
            guard,
            options=suites,
            on_listening=announce,
            on_error=reporter,
        )
    else:
        start = functools.partial(
            pair, address, key, _password.read(password_file), options=suites[-1]
        )

    async def work() -> None:
        peer = await start(pin)
        _common.say(f'paired with "{_load(peers_file).name_of(peer)}"')
        click.echo(peer)

    _common.exit_if_signalled(_common.run(work()))


def _load(peers_file: str) -> Peers:
    return _peers_so_far(peers_file, "julia")


def _pin(peers_file: str, name: str | None, key: PublicKey) -> None:
    """A key that is there already, from a pairing that was cut short, keeps its name."""
    _pin_once(peers_file, name or f"peer-{key.raw[:4].hex()}", key)
