"""Events with fields. No caller passes a key, a password or a message's bytes."""

import json
import logging
import time

logger = logging.getLogger("tinlatch.gateway")


def log(level: int, event: str, **fields: object) -> None:
    if logger.isEnabledFor(level):
        logger.log(level, "%s %s", event, fields, extra={"event": event, "fields": fields})


class Throttle:
    """For events that a stranger can cause: ten a second, and a count of those left out."""

    def __init__(self) -> None:
        self._second = self._logged = self._left_out = 0

    def warn(self, event: str, **fields: object) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._logged = second, 0
        if self._logged == 10:
            self._left_out += 1
            return
        if self._left_out:
            fields["left_out"], self._left_out = self._left_out, 0
        self._logged += 1
        log(logging.WARNING, event, **fields)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": round(record.created, 3),
            "level": record.levelname.lower(),
            "event": getattr(record, "event", None) or record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)
