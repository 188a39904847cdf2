import click

from .._files import looks_like_key, shown
from ..client import open_connection
from ..errors import PeerNameError
from ..keys import PublicKey, SecretKey
from ..options import Options
from ..peers import Peers
from . import _common
from ._pipe import Pipe


@click.command("connect", epilog=_common.ADDRESSES)
@_common.channel_parameters
@click.option("--peer", metavar="PUBLIC_KEY|NAME", required=True, help="Whom to call.")
@click.option("--peers", "peers_file", metavar="FILE", help="The peers file that holds NAME.")
def command(
    address: str, identity: str, suite: str, timeout: float, peer: str, peers_file: str | None
) -> None:
    """Call a peer, and pipe standard input and output.

    At the end of the input it closes its direction and waits for the peer's close. It exits 0 only
    if all was delivered.
    """
    options = _common.pipe_options(suite, timeout)
    key = SecretKey.load(identity, options.key_type)
    peer_key = _find_peer(peer, peers_file, options.key_type)
    _common.exit_if_signalled(_common.run(_call(address, key, peer_key, options)))


def _find_peer(peer: str, peers_file: str | None, key_type: str) -> PublicKey:
    peers = Peers() if peers_file is None else Peers.load(peers_file, key_type)
    if peer in peers:
        return peers[peer]
    if looks_like_key(peer) or peer.startswith("tnl1_"):
        return _common.public_key_option(peer, key_type)
    if peers_file is None:
        raise PeerNameError("this is not a public key, and a name needs --peers FILE", "--peer")
    raise PeerNameError(f'no peer is named "{shown(peer)}"', shown(peers_file))


async def _call(address: str, key: SecretKey, peer: PublicKey, options: Options) -> None:
    pipe = Pipe()
    async with await open_connection(address, key, peer, options=options) as connection:
        await pipe.join(connection)
