"""Records and confirmed messages, written from docs/protocol.md."""

from enum import IntEnum

from tests.models.edwards import to_int
from tests.models.strobe import Strobe

RECORD = 0x40
REPLAY_WINDOW = 96
SEQUENCES = 1 << 16


class Kind(IntEnum):
    UNCONFIRMED = 0
    CONFIRMED = 1
    END = 2
    ACK = 3
    PING = 4
    REFRESH = 5
    REKEY = 6
    REFRESH_REQUEST = 7


def short(value):
    return (value % SEQUENCES).to_bytes(2, "little")


class Key:
    """One direction's key for one phase."""

    def __init__(self, secret, phase=0):
        self.secret, self.phase = secret, phase
        self.state = Strobe(b"tnl1 key").key(secret)
        self.counter = 0
        self.accepted = set()

    def successor(self, secret=None):
        """The next phase's key: from a refresh's secret, or else by rekeying."""
        return Key(secret or self.state.copy().prf(32), 1 - self.phase)

    def seal(self, connection, kind, body):
        first = bytes([RECORD + 16 * self.phase + kind])
        counter = self.counter.to_bytes(3, "little")
        self.counter += 1
        return first + connection + counter + self.state.copy().ad(counter + first).seal(body)

    def open(self, packet):
        """The body, or None if the record is dropped."""
        counter = to_int(packet[5:8])
        if counter in self.accepted or counter <= self.newest() - REPLAY_WINDOW:
            return None
        body = self.state.copy().ad(packet[5:8] + packet[:1]).open(packet[8:])
        if body is not None:
            self.accepted.add(counter)
        return body

    def newest(self):
        return max(self.accepted, default=0)


class Outbox:
    """Confirmed messages on their way out. None stands for End."""

    def __init__(self):
        self.messages = []
        self.base = self.sent = 0

    def due(self, window, again=False):
        """The kind and body of each record that the window allows."""
        first = self.base if again else max(self.base, self.sent)
        self.sent = min(len(self.messages), self.base + window)
        for sequence in range(first, self.sent):
            message = self.messages[sequence]
            yield (
                Kind.END if message is None else Kind.CONFIRMED,
                short(sequence) + (message or b""),
            )

    def acknowledge(self, body):
        advance = (to_int(body[:2]) - self.base) % SEQUENCES
        if self.base + advance <= self.sent:
            self.base += advance

    def settled(self):
        return self.base == len(self.messages)


class Inbox:
    """Confirmed messages as they arrive. The model's application confirms each at once."""

    def __init__(self):
        self.delivered = []
        self.early = {}

    def store(self, sequence, message, window):
        ahead = (sequence - len(self.delivered)) % SEQUENCES
        if ahead < window:
            self.early[len(self.delivered) + ahead] = message
        while len(self.delivered) in self.early:
            self.delivered.append(self.early.pop(len(self.delivered)))

    def acknowledgement(self, newest, window):
        base = len(self.delivered)
        bitmap = sum(1 << sequence - base for sequence in self.early)
        return short(base) + short(newest) + bitmap.to_bytes((window + 7) // 8, "little")
