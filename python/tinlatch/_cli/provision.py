import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import click
from click.core import ParameterSource

from .. import _files
from .._errors import DuplicatePeerError
from .._identity import device_list, factory, provision
from .._identity.keys import SecretKey, _key_type, _refuse_issuer
from .._identity.passwords import Password, PasswordRecord
from .._identity.peers import Peers, _peers_so_far, add_peer
from .._native import constants
from . import _batch, _common, _legacy, _password, _rotation

_MEMORY_MIB = click.IntRange(
    constants.TNL_MIN_MEMORY_KIB // 1024, constants.TNL_MAX_MEMORY_KIB // 1024
)
_PASSES = click.IntRange(constants.TNL_MIN_PASSES, constants.TNL_MAX_PASSES)
_C_SUFFIXES = ("", ".h", ".hh", ".hpp", ".hxx", ".inc", ".c", ".cc", ".cpp")


@click.command("provision")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    required=True,
    help="The file to create; for a batch, the folder.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["c", "binary", "record"]),
    help="By default binary for a name that ends in .bin, and otherwise a C header. "
    "record is a password record alone.",
)
@click.option("-i", "--identity", metavar="KEY", help="The device's key file; else a new key.")
@_common.type_option()
@click.option("--peers", "peers_file", metavar="FILE", help="Pin all the peers of this file.")
@click.option(
    "--peer", "peer_keys", metavar="PUBLIC_KEY|FILE", multiple=True, help="Pin this peer."
)
@_rotation.trust_options
@click.option("--tables", is_flag=True, help="Add a comb table for each peer: faster, but larger.")
@click.option("--prefix", default="device", show_default=True, help="What the C names start with.")
@click.option("--enroll", metavar="FILE", help="Add the device to this peers file, as --name.")
@click.option("--name", help="The device's name, for --enroll; with --count, how names start.")
@click.option(
    "--count",
    metavar="N",
    type=click.IntRange(1, device_list.MAX_DEVICES),
    help="Make this many devices, and their peers file.",
)
@click.option(
    "--first", metavar="N", type=click.IntRange(0), help="The first one's number; else 1."
)
@click.option(
    "--from",
    "device_file",
    metavar="FILE",
    help="Make a device for each row of this CSV file, which has a column headed name.",
)
@click.option(
    "--setup-codes", is_flag=True, help="Give each device of a batch its own code, and a label."
)
@_password.file_option
@_password.ask_option
@click.option("--setup-code", metavar="FILE", help="Make a random password, and write it here.")
@click.option("--memory", metavar="MIB", type=_MEMORY_MIB, help="For Argon2id; 64 by default.")
@click.option("--passes", metavar="N", type=_PASSES, help="For Argon2id; 3 by default.")
@_legacy.options
def command(
    output: str,
    form: str | None,
    identity: str | None,
    key_type: str,
    peers_file: str | None,
    peer_keys: tuple[str, ...],
    spare: str | None,
    issuer: str | None,
    audience: str | None,
    tables: bool,
    prefix: str,
    enroll: str | None,
    name: str | None,
    count: int | None,
    first: int | None,
    device_file: str | None,
    setup_codes: bool,
    password_file: str | None,
    ask_password: bool,
    setup_code: str | None,
    memory: int | None,
    passes: int | None,
) -> None:
    """Write a device's key, pinned peers and password record, for its firmware.

    It prints the device's public key. The file holds a secret: only you can read it, and an
    existing one is never overwritten.
    """
    batch = count is not None or device_file is not None
    with_password = _password.at_most_one(
        password_file=password_file, ask_password=ask_password, setup_code=setup_code
    )
    form_given, form = form, form or ("binary" if output.lower().endswith(".bin") else "c")
    costs = memory is not None or passes is not None
    mistakes = {
        "--prefix must be a C identifier": not provision.C_NAME.fullmatch(prefix),
        "--from names the devices, so --count and --name do not go with it": (
            device_file and (count or name)
        ),
        "a batch makes a new key for each device, so -i does not go with it": batch and identity,
        "devices must not share a password; --setup-codes gives each its own": (
            batch and with_password
        ),
        "a batch holds keys, and --format record holds none": batch and form == "record",
        "--code is for a code that you have, and --setup-code makes a new one": (
            setup_code and _password.is_code()
        ),
        "--first needs --count": count is None and first is not None,
        "--setup-codes needs --count or --from; one device takes --setup-code FILE": (
            setup_codes and not batch
        ),
        "--enroll and --name go together": not batch and (enroll is None) != (name is None),
        "a record needs --password-file, --ask-password or --setup-code; a batch, --setup-codes": (
            (form == "record" or costs) and not (with_password or setup_codes)
        ),
    }
    if mistake := next((text for text, made in mistakes.items() if made), None):
        raise click.UsageError(mistake)
    typed = click.get_current_context().get_parameter_source("key_type") != ParameterSource.DEFAULT
    pins = peers_file or peer_keys or spare or issuer or audience
    if form == "record" and (identity or typed or pins or tables or enroll):
        raise click.UsageError("--format record holds no keys")
    if identity is None:
        key = SecretKey.generate(_legacy.type_to_make(key_type), legacy=_legacy.allowed())
    else:
        key = SecretKey.load(identity, key_type if typed else None)
        _legacy.check(key.type)
        _refuse_issuer(key.type)
    if tables and not _key_type(key.type).table_size:
        raise click.UsageError(f"keys of type {key.type} have no --tables")
    if enroll is not None and not batch:
        _peers_so_far(enroll, key.type)  # A key of another type would break it.

    peers = Peers() if peers_file is None else Peers.load(peers_file, key.type)
    for number, text in enumerate(peer_keys, 1):
        peers.add(f"--peer {number}", _common.public_key_option(text, key.type))
    if (own_name := peers.name_of(key.public_key)) is not None:
        raise DuplicatePeerError(f'the peer "{_files.shown(own_name)}" has the device\'s own key')
    if trust := _rotation.trust(key.type, spare, issuer, audience):
        trust.check(key.public_key, *peers.values())

    memory_kib = None if memory is None else memory * 1024

    if batch:
        devices: Sequence[str | Mapping[str, str]]
        if device_file is not None:
            devices = device_list.read_devices(device_file)
        else:
            devices = _batch.numbered(name or "device", 1 if first is None else first, count or 0)
        with _batch.progress(len(devices)) as progress:
            factory.provision_devices(
                output,
                devices,
                peers,
                format="binary" if form == "binary" else "c",
                type=key.type,
                tables=tables,
                prefix=prefix,
                spare=trust.spare,
                issuer=trust.issuer,
                audience=trust.audience,
                setup_codes=setup_codes,
                memory_kib=memory_kib,
                passes=passes,
                enroll=enroll,
                manifest=setup_codes or device_file is not None,
                legacy=_legacy.allowed(),
                progress=progress,
            )
        enrolled = _files.shown(enroll or os.path.join(output, factory.PEERS_FILE))
        _common.say(
            f"wrote {len(devices):,} to {_files.shown(output)}, and added them to {enrolled}"
        )
        _warn_about_peers(len(peers), len(peer_keys), setup_codes)
        return

    password = record = None
    if with_password:
        password = Password.setup_code() if setup_code else _password.read(password_file, new=True)
        record = PasswordRecord.make(password, memory_kib=memory_kib, passes=passes)
    if form == "record" and record:
        contents = record._raw
    elif form == "binary":
        contents = provision.binary_record(key, peers, tables, record, trust)
    else:
        contents = provision.c_header(key, peers, tables, prefix, record, trust)

    # All or nothing, so that the same command can be run again.
    with _batch.holding_signals() as exit_if_signalled, ExitStack() as undo:
        _files.create_secret(output, contents)
        undo.callback(os.unlink, output)
        if setup_code and password:
            password.save(setup_code)
            undo.callback(os.unlink, setup_code)
        exit_if_signalled()
        if enroll is not None and name is not None:
            add_peer(enroll, name, key.public_key)
        undo.pop_all()
    if form != "record":
        click.echo(key.public_key)
        _warn_about_peers(len(peers), len(peer_keys), with_password)
    if not form_given and form == "c" and os.path.splitext(output)[1].lower() not in _C_SUFFIXES:
        _common.say(
            f"warning: {_files.shown(output)} is a C header, whatever its name says; a name in "
            ".bin gets a binary record, which objcopy can turn into Intel HEX"
        )


def _warn_about_peers(pinned: int, given_singly: int, with_password: bool) -> None:
    """Whether the firmware will call or answer is not known here."""
    if not pinned and not with_password:
        _common.say(
            "warning: no peer is pinned, so the firmware has nobody to call or to admit "
            "unless it learns keys another way; --peer pins one"
        )
    elif pinned > 1 and given_singly:
        _common.say(
            f"warning: {pinned} peers are pinned, which suits a device that answers; "
            "one that calls must have a peer_count of 1"
        )
