"""Moments and weekly hours, as people write them. Where no zone is given, it says which it took."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone

from .._errors import ArgumentError
from .._identity.passes import MINUTES_IN_A_DAY, Hours
from ._common import say

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SECONDS = {"w": 7 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}
_SHORT_DURATION = re.compile(r"(?:[0-9]{1,10}[wdhms])+")
_ISO_DURATION = re.compile(r"p(?=.*[0-9])(?:[0-9]{1,10}[wd])*(?:t(?:[0-9]{1,10}[hms])+)?")
# fromisoformat takes any character after the date for the T, and a fraction of an hour for none.
_ISO_MOMENT = re.compile(
    r"[0-9]{4}-?(?:[0-9]{2}-?[0-9]{2}|w[0-9]{2}(?:-?[0-9])?)"
    r"(?:[t ][0-9]{2}(?::?[0-9]{2}(?::?[0-9]{2}(?:[.,][0-9]+)?)?)? ?(?:z|[+-][0-9:]+)?)?"
)
_ZERO, _MINUTE = timedelta(0), timedelta(minutes=1)
_CLOCK = r"([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])"
_HOURS = re.compile(rf"(?:([a-z, -]+) )?{_CLOCK} ?- ?{_CLOCK} ?(z|[+-][01][0-9]:[0-5][0-9])?")


def moment(text: str, option: str, after: int) -> int:
    """Seconds since 1970, from ISO 8601 or from a duration that starts at `after`."""
    lower = text.strip().lower()
    if _SHORT_DURATION.fullmatch(lower) and "M" in text:
        raise ArgumentError(f"{option} takes m for minutes, and no months; give days or a date")
    if _SHORT_DURATION.fullmatch(lower) or _ISO_DURATION.fullmatch(lower):
        return after + sum(int(n) * _SECONDS[unit] for n, unit in re.findall(r"(\d+)(\D)", lower))
    if _ISO_MOMENT.fullmatch(lower):
        with suppress(OverflowError, OSError, ValueError):
            when = datetime.fromisoformat(lower.upper().replace("Z", "+00:00"))
            if when.tzinfo is None:
                when = when.astimezone()
                say(f"{option} has no zone, so it is taken as this machine's: {when.isoformat()}")
            return int(when.timestamp())
    raise ArgumentError(
        f"{option} takes a time such as 2030-05-17T18:00+02:00, or a duration such as 36h"
    )


def hours(text: str, since: int) -> Hours:
    """Without an offset it takes this machine's at the moment `since`."""
    match = _HOURS.fullmatch(" ".join(text.lower().replace("\u2013", "-").split()))
    if match is None:
        raise ArgumentError('--hours takes the likes of "mon-fri,sun 15:00-18:00 +01:00"')
    start, end = (60 * int(match[n]) + int(match[n + 1]) for n in (2, 4))
    if start == end:
        raise ArgumentError("--hours ends as it begins; a whole day is 00:00-24:00")
    if match[6]:
        offset = datetime.strptime(match[6].upper(), "%z").utcoffset()
    else:
        offset = datetime.fromtimestamp(since, timezone.utc).astimezone().utcoffset()
    length = (end - start) % MINUTES_IN_A_DAY or MINUTES_IN_A_DAY
    found = Hours(_days(match[1] or "mon-sun"), start, length, (offset or _ZERO) // _MINUTE)
    if not match[6]:
        say(f"--hours has no offset, so it is this machine's, all year: {hours_text(found)}")
    return found


def _days(text: str) -> int:
    days = 0
    for span in text.replace(" ", "").split(","):
        ends = span.split("-")
        if len(ends) > 2 or not set(ends) <= set(_DAYS):
            raise ArgumentError(f"the days of --hours are {', '.join(_DAYS)}, or spans of them")
        first, last = _DAYS.index(ends[0]), _DAYS.index(ends[-1])
        for step in range((last - first) % 7 + 1):
            days |= 1 << (first + step) % 7
    return days


def moment_text(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, timezone.utc):%Y-%m-%dT%H:%M:%SZ}"


def hours_text(hours: Hours) -> str:
    def clock(minutes: int) -> str:
        return f"{minutes // 60:02}:{minutes % 60:02}"

    days = ",".join(day for bit, day in enumerate(_DAYS) if hours.days >> bit & 1)
    end = (hours.start + hours.minutes) % MINUTES_IN_A_DAY or MINUTES_IN_A_DAY
    sign = "-" if hours.offset < 0 else "+"
    return f"{days} {clock(hours.start)}-{clock(end)} {sign}{clock(abs(hours.offset))}"
