import json
import time
from typing import Any

import click

from ..gateway import _control

_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


@click.command("show")
@click.option("--control", metavar="FOLDER", help="The folder that the gateway was given.")
@click.option("--json", "as_json", is_flag=True, help="One line of JSON for each gateway.")
def command(control: str | None, as_json: bool) -> None:
    """List a running gateway's peers, their last contact, and drops by reason."""
    for description in list(_control.descriptions(control)):
        click.echo(json.dumps(description) if as_json else _text(description))


def _ago(moment: float | None) -> str:
    if moment is None:
        return "never"
    seconds = max(0, time.time() - moment)
    unit, size = next((entry for entry in _UNITS if seconds >= entry[1]), ("s", 1))
    return f"{seconds // size:.0f} {unit} ago"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {n:,}" for name, n in sorted(counts.items()))


def _text(gateway: dict[str, Any]) -> str:
    lines = [
        f"gateway {gateway['pid']} on {', '.join(gateway['addresses'])}",
        f"  started: {_ago(gateway['started'])}",
        f"  now:     {_counts(gateway['gauges'])}",
        f"  totals:  {_counts(gateway['totals']) or 'none'}",
        f"  drops:   {_counts(gateway['drops']) or 'none'}",
    ]
    if gateway["peers_error"]:
        lines.append(f"  The old peers are in force: {gateway['peers_error']}")
    rows = [("NAME", "STATUS", "LAST CONTACT", "ADDRESS", "UPLINKS", "WAITING", "DROPS")]
    rows += [
        (
            peer["name"],
            "online" if peer["online"] else "offline",
            _ago(peer["last_contact"]),
            peer["remote"] or "-",
            f"{peer['uplinks']:,}",
            str(peer["downlinks_waiting"]),
            _counts(peer["drops"]) or "-",
        )
        for peer in gateway["peers"]
    ]
    # A rich table would take minutes over a whole fleet.
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join([*lines, "", *table])
