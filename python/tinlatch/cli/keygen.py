import click

from ..keys import SecretKey
from ._common import key_type_option


@click.command("keygen")
@click.option("-o", "--output", metavar="FILE", required=True, help="The key file to create.")
@key_type_option
def command(output: str, key_type: str) -> None:
    """Make a secret key, and print its public key.

    Only you can read the file, and an existing one is never overwritten.
    """
    key = SecretKey.generate(key_type)
    key.save(output)
    click.echo(key.public_key)
