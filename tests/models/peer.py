"""A whole peer, written from docs/protocol.md: packets in, packets out, and a timer."""

from tests.models import julia
from tests.models.edwards import to_int
from tests.models.records import RECORD, Inbox, Key, Kind, Outbox, short

HELLO, HELLO_WITH_COOKIE, COOKIE, NOTICE = 0x10, 0x18, 0x19, 0x1A
UNKNOWN_CONNECTION, REFUSED = b"\x00", b"\x01"


class Peer:
    """What both roles share: one session. The caller empties `output`."""

    def __init__(self, settings, random, max_message=64, window=1):
        self.settings, self.random = settings, random
        self.max_message, self.window = max_message, window
        self.output = []
        self.inbox, self.outbox, self.unconfirmed = Inbox(), Outbox(), []
        self.connection = self.handshake = self.session = self.refreshed = None
        self.sending = self.receiving = None
        self.next_sending = self.next_receiving = None
        self.repeating = None  # the record that drives a change of keys, or asks for one
        self.renewals = 0

    def send(self, message):
        self.outbox.messages.append(message)
        self._flush()

    def send_unconfirmed(self, message):
        self.record(Kind.UNCONFIRMED, message)

    def close(self):
        self.send(None)

    def record(self, kind, body=b""):
        self.output.append(self.sending.seal(self.connection, kind, body))

    def input(self, packet):
        first, connection, rest = packet[0], packet[1:5], packet[5:]
        if not RECORD <= first < RECORD + 32:
            self._handshake_packet(first, connection, rest)
        elif self.session and connection == self.connection:
            self._open_record(packet)
        else:
            self._stray(connection)

    def timer(self):
        """Send again whatever has not been answered."""
        self._flush(again=True)
        if self.repeating:
            self.record(*self.repeating)
        if self.next_receiving:
            self.record(Kind.PING)

    def _packet(self, first, rest, connection=None):
        self.output.append(bytes([first]) + (connection or self.connection) + rest)

    def limits(self):
        return short(self.max_message - 1 + 2048 * (self.window - 1))

    def _agree(self, payload):
        if len(payload) < 2:
            raise julia.Refusal("form")
        window, largest = divmod(to_int(payload[:2]), 2048)
        self.max_message = min(self.max_message, largest + 1)
        self.window = min(self.window, window + 1)

    def _open_session(self):
        self.session, self.handshake = self.handshake, None
        self.sending, self.receiving = Key(self.session.send), Key(self.session.receive)
        self._flush()

    def _flush(self, again=False):
        if self.session:
            for kind, body in self.outbox.due(self.window, again):
                self.record(kind, body)

    def _acknowledge(self):
        self.record(Kind.ACK, self.inbox.acknowledgement(self.receiving.newest(), self.window))

    def _open_record(self, packet):
        phase, kind = divmod(packet[0] - RECORD, 16)
        key = self.receiving if phase == self.receiving.phase else self.next_receiving
        body = key.open(packet) if key else None
        if body is None:
            return
        if key is self.next_receiving:
            self._finish_change()
        if kind == Kind.UNCONFIRMED:
            self.unconfirmed.append(body)
        elif kind in (Kind.CONFIRMED, Kind.END):
            self.inbox.store(to_int(body[:2]), None if kind == Kind.END else body[2:], self.window)
            self._acknowledge()
        elif kind == Kind.ACK:
            self.outbox.acknowledge(body)
            self._flush()
        elif kind == Kind.PING:
            self._acknowledge()
        else:
            self._change_record(kind, body)

    def _refresh_handshake(self, party):
        settings = julia.Settings(
            self.settings.suite, self.settings.secret, (self.session.peer,), self.session.binding
        )
        return party(settings, self.random(32))

    def _derive_keys(self, wait):
        """From the refresh that has just ended, or else by rekeying."""
        fresh, self.handshake = self.handshake, None
        self.refreshed = fresh or self.refreshed
        self.next_sending = self.sending.successor(fresh and fresh.send)
        self.next_receiving = self.receiving.successor(fresh and fresh.receive)
        if not wait:
            self.sending, self.next_sending = self.next_sending, None
            self.repeating = None
            self.record(Kind.PING)

    def _finish_change(self):
        self.receiving, self.next_receiving = self.next_receiving, None
        self.repeating = None
        self.renewals += 1
        if self.next_sending:
            self.sending, self.next_sending = self.next_sending, None
            self._acknowledge()

    def _repeat(self, kind, body=b""):
        self.repeating = kind, body
        self.record(kind, body)


class Initiator(Peer):
    def start(self, early_data=b""):
        """Begin an attempt."""
        self.connection = self.random(4)
        self.handshake = julia.Initiator(self.settings, self.random(32))
        self.early_data = early_data
        self.outbox.messages[:] = [early_data] * bool(early_data)
        self.notice = None
        self._call(HELLO, self.handshake.m1)

    def rekey(self):
        if not self._changing():
            self._derive_keys(wait=True)
            self._repeat(Kind.REKEY)

    def refresh(self):
        if not self._changing():
            self.handshake = self._refresh_handshake(julia.Initiator)
            self._repeat(Kind.REFRESH, b"\x00" + self.handshake.m1)

    def timer(self):
        if not self.session:
            self._packet(*self.last)
        super().timer()

    def _changing(self):
        return self.handshake or self.next_receiving

    def _call(self, first, rest):
        self.last = first, rest
        self._packet(first, rest)

    def _stray(self, connection):
        """Only a responder answers these."""

    def _handshake_packet(self, first, connection, rest):
        if connection != self.connection:
            return
        if first == NOTICE:
            self.notice = rest
        elif self.session:
            return
        elif first == COOKIE and not self.handshake.m2:
            self._call(HELLO_WITH_COOKIE, rest + self.handshake.m1)
        elif first == HELLO + 1 and not self.handshake.m2:
            self.handshake.read_m2(rest)
            self._call(HELLO + 2, self.handshake.write(self.limits() + self.early_data))
        elif first == HELLO + 3 and self.handshake.m2:
            self._agree(self.handshake.read_m4(rest))
            self._open_session()

    def _change_record(self, kind, body):
        if kind == Kind.REKEY:
            self.rekey()
        elif kind == Kind.REFRESH_REQUEST:
            self.refresh()
        elif kind == Kind.REFRESH and self.handshake:
            if body[0] == 1 and not self.handshake.m2:
                self.handshake.read_m2(body[1:])
                self._repeat(Kind.REFRESH, b"\x02" + self.handshake.write(b""))
            elif body[0] == 3 and self.handshake.m2:
                self.handshake.read_m4(body[1:])
                self._derive_keys(wait=False)


class Responder(Peer):
    """It serves one connection, and asks for `cookie` first if that is set."""

    cookie = None
    takes_early_data = True
    last = None  # the index of the last handshake message taken, its size, and the reply

    def rekey(self):
        self._repeat(Kind.REKEY)

    def refresh(self):
        self._repeat(Kind.REFRESH_REQUEST)

    def _stray(self, connection):
        self._packet(NOTICE, UNKNOWN_CONNECTION, connection)

    def _handshake_packet(self, first, connection, rest):
        cookie = None
        if first == HELLO_WITH_COOKIE:
            first, cookie, rest = HELLO, rest[:8], rest[8:]
        if first == HELLO and not self.connection:
            if self.cookie and cookie != self.cookie:
                self._packet(COOKIE, self.cookie, connection)
                return
            self.connection = connection
            self.handshake = julia.Responder(self.settings, self.random(32))
        if not HELLO <= first < HELLO + 8:
            return
        if connection != self.connection:
            self._stray(connection)
            return
        try:
            self._answer(first - HELLO, rest)
        except julia.Refusal:
            self._packet(NOTICE, REFUSED)
            self.connection = self.handshake = self.last = None

    def _repeats(self, index, message):
        return self.last is not None and self.last[:2] == (index, len(message))

    def _answer(self, index, message):
        if self._repeats(index, message):
            self._packet(HELLO + index + 1, self.last[2])
        elif index == 0 and not self.last:
            self.last = index, len(message), self.handshake.read_m1(message)
            self._packet(HELLO + 1, self.last[2])
        elif index == 2 and not self.session:
            payload = self.handshake.read_m3(message)
            limits = self.limits()
            self._agree(payload)
            self.last = index, len(message), self.handshake.write(limits)
            self._packet(HELLO + 3, self.last[2])
            self._open_session()
            if payload[2:] and self.takes_early_data:
                self.inbox.store(0, payload[2:], self.window)
                self._acknowledge()

    def _change_record(self, kind, body):
        if kind == Kind.REKEY and not self.next_receiving:
            self.handshake = None
            self._derive_keys(wait=False)
        elif kind == Kind.REFRESH:
            self._refresh_message(body[0], body[1:])

    def _refresh_message(self, index, message):
        if index == 0 and not self.next_receiving:
            if not self.handshake or self.handshake.m1 != message:
                self.handshake = self._refresh_handshake(julia.Responder)
                self.handshake.read_m1(message)
            self.repeating = None
            self.record(Kind.REFRESH, b"\x01" + self.handshake.m2)
        elif index == 2:
            if self.handshake:
                self.handshake.read_m3(message)
                self.refresh_m4 = self.handshake.write(b"")
                self._derive_keys(wait=True)
            if self.next_sending:
                self.record(Kind.REFRESH, b"\x03" + self.refresh_m4)
