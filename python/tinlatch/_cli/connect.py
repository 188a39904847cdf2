import dataclasses
import functools
import os
from collections.abc import Awaitable, Callable

import click

from .._aio.client import open_connection
from .._aio.connection import Connection
from .._aio.logins import login
from .._errors import PeerNameError
from .._files import looks_like_key, shown
from .._identity.keys import PublicKey
from .._identity.passes import SignedPass
from .._identity.peers import Peers
from .._sansio.resumption import WakeOutcome
from . import _common, _password, _rotation
from ._pipe import Pipe

_WAKES = {WakeOutcome.RESUMED: "resumed"} | {
    outcome: f"shook hands in full, since {cause}"
    for outcome, cause in (
        (WakeOutcome.DAMAGED, "the resumption is damaged"),
        (WakeOutcome.FOREIGN, "the resumption belongs to another key, peer or suite"),
        (WakeOutcome.UNSTORED, "the next resumption could not be stored"),
        (WakeOutcome.REFUSED, "the peer refused the resumption as unknown, spent or expired"),
        (WakeOutcome.SILENCE, "the peer did not answer the resumption"),
    )
}


@click.command("connect", epilog=_common.ADDRESSES)
@_common.channel_parameters(listening=False)
@click.option("--peer", metavar="PUBLIC_KEY|FILE|NAME", help="Whom to call.")
@click.option("--peers", "peers_file", metavar="FILE", help="The peers file that holds NAME.")
@click.option("--pass", "pass_file", metavar="FILE", help="Come in as a guest, by this pass.")
@click.option("--send-key", is_flag=True, help="Send our whole key, to a peer that lacks it.")
@_rotation.keyring_options
@click.option("--resume", metavar="FILE", help="Keep a resumption here, and skip the handshake.")
@_password.file_option
@_password.ask_option
def command(
    address: str,
    identity: str | None,
    suite: str | None,
    psk_files: tuple[str, ...],
    anonymous: bool,
    timeout: float,
    retry: float | None,
    peer: str | None,
    peers_file: str | None,
    pass_file: str | None,
    send_key: bool,
    keyring: str | None,
    replace_key: bool,
    spare: str | None,
    issuer: str | None,
    audience: str | None,
    resume: str | None,
    password_file: str | None,
    ask_password: bool,
) -> None:
    """Call a peer, and pipe standard input and output.

    At the end of the input it closes its direction and waits for the peer's close. It exits 0 only
    if all was delivered.
    """
    by_password = _password.at_most_one(password_file=password_file, ask_password=ask_password)
    options = _common.pipe_options(
        suite, timeout, password=by_password, psk_files=psk_files, anonymous=anonymous, retry=retry
    )
    rotates, ring = any((keyring, replace_key, spare, issuer, audience)), None
    if rotates and (by_password or peer is None):
        raise click.UsageError("--keyring, --spare and the options that go with them need --peer")
    if by_password:
        if identity or peer or peers_file:
            raise click.UsageError("a password takes the place of -i, --peer and --peers")
        if pass_file:
            raise click.UsageError("--pass needs the holder's key, and not a password")
        if send_key:
            raise click.UsageError("--send-key needs a key, and not a password")
        if resume:
            raise click.UsageError("--resume needs a key on each side, and not a password")
        dial = functools.partial(login, address, _password.read(password_file))
    else:
        if _common.has_key(options, 1):
            _common.required(peer, "--peer")
        options = dataclasses.replace(options, send_key=send_key)
        key = _common.load_identity(identity, options, 0)
        peer_key = None if peer is None else _find_peer(peer, peers_file, options.key_type)
        guest_pass = None if pass_file is None else SignedPass.load(pass_file)
        if rotates and peer_key is not None:
            pins = _rotation.trust(options.key_type, spare, issuer, audience)
            ring = _rotation.open_keyring(keyring, key, peer_key, pins, replace_key)
        keys = (key, peer_key) if ring is None else (ring, None)
        dial = functools.partial(
            open_connection, address, *keys, guest_pass=guest_pass, resume=resume
        )
    with _rotation.reporting(ring):
        _common.exit_if_signalled(_common.run(_call(functools.partial(dial, options=options))))


def _find_peer(peer: str, peers_file: str | None, key_type: str) -> PublicKey:
    peers = Peers() if peers_file is None else Peers.load(peers_file, key_type)
    if peer in peers:
        return peers[peer]
    if (
        looks_like_key(peer)
        or peer.startswith("tnl1_")
        or (not peers_file and os.path.exists(peer))
    ):
        return _common.public_key_option(peer, key_type)
    if peers_file is None:
        raise PeerNameError(
            "this is no public key or file, and a name needs --peers FILE", "--peer"
        )
    raise PeerNameError(f'no peer is named "{shown(peer)}"', shown(peers_file))


async def _call(dial: Callable[[], Awaitable[Connection]]) -> None:
    pipe = Pipe()
    async with await dial() as connection:
        if news := _WAKES.get(connection.wake_outcome):
            _common.say(news)
        await pipe.join(connection)
