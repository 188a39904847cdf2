import click

from .._identity.keys import ISSUER_TYPE, SecretKey
from .._identity.passes import MAX_NUMBER
from .._identity.vouchers import Voucher
from . import _common, _signed


@click.group("voucher")
def command() -> None:
    """Issue or read a voucher for a gateway's next key."""


@command.command()
@_signed.output_option
@_signed.identity_option
@click.option("--key", metavar="PUBLIC_KEY|FILE", required=True, help="The gateway's next key.")
@click.option("--audience", metavar="NAME", required=True, help="The fleet, as its devices pin it.")
@click.option(
    "--serial",
    type=click.IntRange(1, MAX_NUMBER),
    required=True,
    help="Higher than that of any earlier voucher for this fleet.",
)
def issue(output: str, identity: str, key: str, audience: str, serial: int) -> None:
    """Sign a voucher, and print what it says."""
    issuer = SecretKey.load(identity, ISSUER_TYPE)
    next_key = _common.public_key_option(key, None, "--key")
    voucher = Voucher.issue(issuer, next_key, audience, serial)
    voucher.save(output)
    _print(voucher, str(issuer.public_key))


@command.command()
@_signed.file_argument
@_signed.issuer_option
def show(file: str, issuer: str | None) -> None:
    """Print what a voucher says."""
    voucher = Voucher.load(file)
    _print(voucher, _signed.checked_issuer(voucher, file, issuer))


def _print(voucher: Voucher, issuer: str) -> None:
    fields = {"key": voucher.key, "audience": voucher.audience, "serial": voucher.serial}
    _signed.print_fields({"issuer": issuer, **fields})
