import asyncio
import functools

import click

from .._files import shown
from ..connection import Connection
from ..errors import ChannelError, Error, PeerNameError
from ..keys import SecretKey
from ..options import Options
from ..peers import Peers
from ..server import start_server
from . import _common
from ._pipe import Pipe, report_drops


@click.command("listen", epilog=_common.ADDRESSES)
@_common.channel_parameters
@click.option("--peers", "peers_file", metavar="FILE", required=True, help="Who may call.")
@click.option("--echo", is_flag=True, help="Send back what arrives, and serve until stopped.")
def command(
    address: str, identity: str, suite: str, timeout: float, peers_file: str, echo: bool
) -> None:
    """Wait for a peer, and pipe standard input and output.

    Bad peers are reported and refused. It ends with the first session that completes, or that
    breaks after data has passed, and exits 0 only if all was delivered.
    """
    options = _common.pipe_options(suite, timeout)
    key = SecretKey.load(identity, options.key_type)
    peers = Peers.load(peers_file, options.key_type)
    if not peers:
        raise PeerNameError("it lists no peers; each line is PUBLIC_KEY NAME", shown(peers_file))
    stopped_by = _common.run(_serve(address, key, peers, options, echo))
    if not echo:
        _common.exit_if_signalled(stopped_by)


async def _serve(address: str, key: SecretKey, peers: Peers, options: Options, echo: bool) -> None:
    finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    handler = _echo if echo else functools.partial(_pipe, Pipe(), asyncio.Lock(), finished)
    async with await start_server(
        handler,
        address,
        key,
        peers,
        options=options,
        on_error=lambda remote, error: _common.say(f"{remote}: {error}"),
    ) as server:
        _common.say(f"listening on {server.address}")
        serving = asyncio.ensure_future(server.serve_forever())
        done, _ = await asyncio.wait([serving, finished], return_when=asyncio.FIRST_COMPLETED)
        for result in done:
            result.result()


def _announce(connection: Connection) -> None:
    _common.say(f"{connection.name} connected from {connection.remote}")


async def _echo(connection: Connection) -> None:
    _announce(connection)
    try:
        async for message in connection:
            await (connection.send if message.confirmed else connection.send_unconfirmed)(message)
            connection.confirm(message)
    finally:
        report_drops(connection)


async def _pipe(
    pipe: Pipe, turn: asyncio.Lock, finished: asyncio.Future[None], connection: Connection
) -> None:
    async with turn:
        if finished.done():
            await connection.abort()
            return
        _announce(connection)
        try:
            await pipe.join(connection, typing_ends_with_peer=True)
            await connection.close()
        except Error as error:
            if isinstance(error, ChannelError) and not pipe.used:
                raise
            finished.set_exception(error)
            await connection.abort()
        else:
            finished.set_result(None)
