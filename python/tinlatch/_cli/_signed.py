"""What the commands for passes and for vouchers share."""

from collections.abc import Mapping

import click

from .. import _files
from .._identity.keys import ISSUER_TYPE
from .._identity.passes import SignedPass
from .._identity.vouchers import Voucher
from . import _common

_PATH = click.Path(readable=False)

output_option = click.option(
    "-o", "--output", type=_PATH, required=True, help="The file to create."
)
identity_option = click.option(
    "-i", "--identity", type=_PATH, required=True, help="The issuer's ed25519 key file."
)
file_argument = click.argument("file", type=_PATH)
issuer_option = click.option(
    "--issuer", metavar="PUBLIC_KEY|FILE", help="Fail unless this key has signed it."
)


def checked_issuer(signed: SignedPass | Voucher, file: str, issuer: str | None) -> str:
    """What to print as its issuer. Raises if `issuer` is given, and has not signed it."""
    if issuer is None:
        return f"NOT CHECKED, without --issuer; it claims id {signed.issuer_id.hex()}"
    key = _common.public_key_option(issuer, ISSUER_TYPE, "--issuer")
    with _files.located(file):
        signed.verify(key)
    return str(key)


def print_fields(fields: Mapping[str, object]) -> None:
    click.echo("\n".join(f"{name + ':':<10}{value}" for name, value in fields.items()))
