import click

from .. import psk
from ..keys import SecretKey
from ._common import type_option


@click.command("keygen")
@click.option("-o", "--output", metavar="FILE", required=True, help="The key file to create.")
@type_option(psk.TYPE)
def command(output: str, key_type: str) -> None:
    """Make a secret key, and print its public key.

    Only you can read the file, and an existing one is never overwritten. A psk has no public
    key: both sides need the file.
    """
    if key_type == psk.TYPE:
        psk.PresharedKey.generate().save(output)
        return
    key = SecretKey.generate(key_type)
    key.save(output)
    click.echo(key.public_key)
