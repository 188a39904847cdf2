import json
import time
from typing import Any

import click

from .. import _files
from .._errors import PeerNameError, StateError
from ..gateway import _control

_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


@click.command("show")
@click.argument("name", required=False)
@click.option("--control", metavar="FOLDER", help="The folder that the gateway was given.")
@click.option("--all", "everyone", is_flag=True, help="Add a line for each peer.")
@click.option("--old-key", is_flag=True, help="The same, for those not known to use the next key.")
@click.option("--json", "as_json", is_flag=True, help="One line of JSON for each gateway.")
@click.option("--check", is_flag=True, help="Exit with 1 if a gateway has a fault.")
def command(
    name: str | None, control: str | None, everyone: bool, old_key: bool, as_json: bool, check: bool
) -> None:
    """Sum up a running gateway, or say all that it knows of the device NAME."""
    if old_key and (name or everyone):
        raise click.UsageError("--old-key chooses the peers, so NAME and --all do not go with it")
    everyone = everyone or old_key
    gateways = list(_control.descriptions(control, name or everyone or as_json))
    if old_key:
        gateways = [gateway | {"peers": _yet_to_move(gateway)} for gateway in gateways]
    if name and not any(gateway["peers"] for gateway in gateways):
        raise PeerNameError(
            f'no peer is called "{_files.shown(name)}"; "tinlatch show" lists unknown callers'
        )
    for gateway in gateways:
        if as_json:
            click.echo(json.dumps(gateway))
        else:
            lines = _device(gateway, name) if name else _summary(gateway, everyone)
            click.echo("\n".join(lines))
    if check and any(gateway.get("faults") for gateway in gateways):
        raise SystemExit(1)


def _yet_to_move(gateway: dict[str, Any]) -> list[dict[str, Any]]:
    """A device that has not been heard may be asleep, and so counts too."""
    roles = {row["key"]: row["role"] for row in gateway.get("keys", ()) if row["key"]}
    if "next" not in roles.values():
        raise StateError(f"gateway {gateway['pid']} has no --next-key, so no key of it is old")
    return [peer for peer in gateway["peers"] if roles.get(peer["gateway_key"], "old") == "old"]


def _span(seconds: float) -> str:
    unit, size = next((entry for entry in _UNITS if seconds >= entry[1]), ("s", 1))
    return f"{max(0, seconds) // size:.0f} {unit}"


def _ago(moment: float | None) -> str:
    return "never" if moment is None else f"{_span(time.time() - moment)} ago"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {n:,}" for name, n in sorted(counts.items()))


def _table(title: str, rows: list[tuple[str, ...]]) -> list[str]:
    """The first row is the heading. A rich table would take minutes over a whole fleet."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return ["", title, *lines] if len(rows) > 1 else []


def _heading(gateway: dict[str, Any]) -> list[str]:
    faults = gateway.get("faults", {}).items()
    return [
        f"gateway {gateway['pid']} on {', '.join(gateway['addresses'])}",
        *(f"  FAULT:   {part}: {cause}" for part, cause in faults),
        *["  The old peers are in force."] * bool(gateway["peers_error"]),
    ]


def _summary(gateway: dict[str, Any], everyone: bool) -> list[str]:
    callers: list[tuple[str, ...]] = [("KEY ID", "LAST", "ATTEMPTS", "ADDRESS", "CAUSE")]
    callers += [
        (c["key_id"] or "-", _ago(c["time"]), f"{c['attempts']:,}", c["remote"], c["cause"])
        for c in gateway.get("unknown_callers", ())
    ]
    keys: list[tuple[str, ...]] = [("DEVICES", "ROLE", "KEY")]
    keys += [
        (f"{row['devices']:,}", row["role"] or "-", row["key"] or "not heard under any of these")
        for row in gateway.get("keys", ())
    ]
    peers: list[tuple[str, ...]]
    peers = [("NAME", "STATUS", "LAST CONTACT", "ADDRESS", "UPLINKS", "WAITING", "DROPS")]
    peers += [
        (
            peer["name"],
            "online" if peer["online"] else "offline",
            _ago(peer["last_contact"]),
            peer["remote"] or "-",
            f"{peer['uplinks']:,}",
            str(peer["downlinks_waiting"]),
            _counts(peer["drops"]) or "-",
        )
        for peer in gateway["peers"] * everyone
    ]
    return [
        *_heading(gateway),
        f"  started: {_ago(gateway['started'])}",
        f"  now:     {_counts(gateway['gauges'])}",
        f"  totals:  {_counts(gateway['totals']) or 'none'}",
        f"  drops:   {_counts(gateway['drops']) or 'none'}",
        *_table("Our keys, by each device's latest session:", keys),
        *_table("Unknown callers (unproven):", callers),
        *_table("Peers:", peers),
    ]


def _resumption(held: dict[str, Any] | None) -> str:
    if held is None:
        return "none"
    wakes = f"{held['wakes']:,} wake{'s' * (held['wakes'] != 1)}"
    return f"{wakes} so far, expires in {_span(held['expires'] - time.time())}"


def _device(gateway: dict[str, Any], name: str) -> list[str]:
    peer = next((peer for peer in gateway["peers"] if "queue" in peer), None)
    if peer is None:
        return [*_heading(gateway), f"  It knows nothing of {name!a}."]
    round_trip = peer["round_trip"]
    facts = {
        "key": peer["key"],
        "status": f"online at {peer['remote']}" if peer["online"] else "offline",
        "last contact": _ago(peer["last_contact"]),
        "suite": peer["suite"] or "-",
        "gateway key": peer["gateway_key"] or "-",
        "resumption": _resumption(peer["resumption"]) if "resumption" in peer else "not known",
        "round trip": "not measured" if round_trip is None else f"{1000 * round_trip:.1f} ms",
        "uplinks": f"{peer['uplinks']:,}",
        "downlinks": f"{peer['downlinks_waiting']:,} waiting",
        "drops": _counts(peer["drops"]) or "none",
        "failed handshakes": f"{peer['failed_handshakes']:,} (unproven)",
    }
    attempts = [(f["time"], f["remote"], f"{f['cause']} (unproven)") for f in peer["failures"]]
    if peer["last_handshake"]:
        came = "resumed" if peer.get("resumed") else "connected"
        attempts.append((peer["last_handshake"], peer["remote"] or "-", came))
    attempt_rows: list[tuple[str, ...]] = [("WHEN", "ADDRESS", "OUTCOME")]
    attempt_rows += [(_ago(when), *rest) for when, *rest in sorted(attempts, reverse=True)]
    queue: list[tuple[str, ...]] = [("ID", "BYTES", "EXPIRES IN", "STATE")]
    queue += [
        (
            "-" if each["id"] is None else json.dumps(each["id"]),  # A publisher chose it.
            str(each["size"]),
            _span(each["expires"] - time.time()),
            "sent" if each["sent"] else "waiting",
        )
        for each in peer["queue"] or ()
    ]
    return [
        *_heading(gateway),
        "",
        peer["name"],
        *(f"  {label + ':':19}{text}" for label, text in facts.items()),
        *_table("Last attempts:", attempt_rows),
        *_table("Queue:", queue),
    ]
