import click

from ..keys import _load, _public_half


@click.command("pubkey")
@click.argument("file")
def command(file: str) -> None:
    """Print the public key of a key file.

    It also reads X25519 keys in WireGuard's base64, in hex, and in OpenSSL's PEM.
    """
    click.echo(_load(file, _public_half))
