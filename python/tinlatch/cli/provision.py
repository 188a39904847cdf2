import os
import re

import click
from click.core import ParameterSource

from .. import _files, _provision
from ..errors import DuplicatePeerError
from ..keys import SecretKey
from ..peers import Peers, add_peer
from . import _common


@click.command("provision")
@click.option("-o", "--output", metavar="FILE", required=True, help="The file to create.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["c", "binary"]),
    help="By default binary for a name that ends in .bin, and otherwise a C header.",
)
@click.option("-i", "--identity", metavar="KEY", help="The device's key file; else a new key.")
@_common.key_type_option
@click.option("--peers", "peers_file", metavar="FILE", help="Pin all the peers of this file.")
@click.option("--peer", "peer_keys", metavar="PUBLIC_KEY", multiple=True, help="Pin this peer.")
@click.option("--tables", is_flag=True, help="Add a comb table for each peer: faster, but larger.")
@click.option("--prefix", default="device", show_default=True, help="What the C names start with.")
@click.option("--enroll", metavar="FILE", help="Add the device to this peers file, as --name.")
@click.option("--name", help="The device's name, for --enroll.")
def command(
    output: str,
    form: str | None,
    identity: str | None,
    key_type: str,
    peers_file: str | None,
    peer_keys: tuple[str, ...],
    tables: bool,
    prefix: str,
    enroll: str | None,
    name: str | None,
) -> None:
    """Write a device's key and pinned peers, for its firmware.

    It prints the device's public key. The file holds a secret: only you can read it, and an
    existing one is never overwritten.
    """
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix):
        raise click.UsageError("--prefix must be a C identifier")
    if (enroll is None) != (name is None):
        raise click.UsageError("--enroll and --name go together")
    typed = click.get_current_context().get_parameter_source("key_type") != ParameterSource.DEFAULT
    if identity is None:
        key = SecretKey.generate(key_type)
    else:
        key = SecretKey.load(identity, key_type if typed else None)

    peers = Peers() if peers_file is None else Peers.load(peers_file, key.type)
    for number, text in enumerate(peer_keys, 1):
        peers.add(f"--peer {number}", _common.public_key_option(text, key.type))
    if (own_name := peers.name_of(key.public_key)) is not None:
        raise DuplicatePeerError(f'the peer "{_files.shown(own_name)}" has the device\'s own key')

    if (form or ("binary" if output.lower().endswith(".bin") else "c")) == "binary":
        _files.create_secret(output, _provision.binary_record(key, peers, tables))
    else:
        _files.create_secret(output, _provision.c_header(key, peers, tables, prefix))
    if enroll is not None and name is not None:
        try:
            add_peer(enroll, name, key.public_key)
        except BaseException:
            os.unlink(output)  # Both or neither, so that the same command can be run again.
            raise
    click.echo(key.public_key)
