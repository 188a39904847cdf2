import dataclasses
import secrets
import time

import click

from .._identity.keys import ISSUER_TYPE, SecretKey
from .._identity.passes import MAX_NUMBER, Pass, SignedPass, _typed_audience
from . import _common, _signed, _times

_NUMBER = click.IntRange(0, MAX_NUMBER)


@click.group("pass")
def command() -> None:
    """Issue or read a pass, which lets a guest's key in."""


@command.command()
@_signed.output_option
@_signed.identity_option
@click.option("--holder", metavar="PUBLIC_KEY|FILE", required=True, help="The guest's key.")
@click.option("--audience", metavar="NAME", required=True, help="The lock or group.")
@click.option("--from", "first", metavar="TIME", help="ISO 8601, or a duration from now.")
@click.option(
    "--until",
    metavar="TIME",
    required=True,
    help='ISO 8601, a duration from --from or from now, such as 7d, or "forever".',
)
@click.option("--hours", help='Only in these hours, such as "mon-fri 15:00-18:00 +01:00".')
@click.option("--rights", type=_NUMBER, default=0, help="A number that the application defines.")
@click.option("--serial", type=_NUMBER, help="By default a random one.")
def issue(
    output: str,
    identity: str,
    holder: str,
    audience: str,
    first: str | None,
    until: str,
    hours: str | None,
    rights: int,
    serial: int | None,
) -> None:
    """Sign a pass for a key, and print what it says."""
    issuer = SecretKey.load(identity, ISSUER_TYPE)
    key = _common.public_key_option(holder, None, "--holder")
    key._prepare()
    now = int(time.time())
    not_before = None if first is None else _times.moment(first, "--from", now)
    start = now if not_before is None else not_before
    forever = until.strip().lower() == "forever"
    expires = None if forever else _times.moment(until, "--until", start)
    if expires is not None and expires <= now:
        raise click.UsageError("--until is in the past")
    claims = Pass(
        key,
        _typed_audience(audience),
        secrets.randbelow(MAX_NUMBER + 1) if serial is None else serial,
        not_before,
        expires,
        rights=rights,
    )
    if hours is not None:
        claims = dataclasses.replace(claims, hours=_times.hours(hours, start))
    claims.sign(issuer).save(output)
    _print(claims, str(issuer.public_key))


@command.command()
@_signed.file_argument
@_signed.issuer_option
def show(file: str, issuer: str | None) -> None:
    """Print what a pass says. Its times are shown, and not compared with the clock."""
    signed = SignedPass.load(file)
    _print(signed.claims, _signed.checked_issuer(signed, file, issuer))


def _print(claims: Pass, issuer: str) -> None:
    fields = {
        "issuer": issuer,
        "holder": claims.holder,
        "audience": claims.audience,
        "from": "any time" if claims.not_before is None else _times.moment_text(claims.not_before),
        "until": "forever" if claims.expires is None else _times.moment_text(claims.expires),
        "hours": "all" if claims.hours is None else _times.hours_text(claims.hours),
        "rights": claims.rights,
        "serial": claims.serial,
    }
    _signed.print_fields(fields)
