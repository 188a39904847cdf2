"""A keyring in simulated flash, and a responder with several keys on a virtual clock."""

from collections import deque

import tinlatch
from tinlatch import Channel, Config, Event, Link, Options, State, Want
from tinlatch._native import constants, rotation

OPTIONS = Options(max_message=64, window=1)


class Flash:
    """It outlasts its device's RAM. `cut` is called before and after each write, and once that has
    returned true, the device has no power."""

    def __init__(self, data=None):
        self.data, self.writes, self.fails = data, 0, False
        self.cut, self.powered = lambda: False, True

    def __fspath__(self):
        return "flash"

    def has_power(self):
        self.powered = self.powered and not self.cut()
        return self.powered

    def boot(self, *arguments, **pins):
        self.powered = True
        return _Keyring(self, *arguments, **pins)


class _Keyring(tinlatch.Keyring):
    def _read(self):
        return self._path.data

    def _write(self, data, in_place_of):
        flash = self._path
        if flash.fails or not flash.has_power():
            raise tinlatch.FileError("the flash has failed")
        flash.data, flash.writes = data, flash.writes + 1
        flash.has_power()


class Hub:
    """An endpoint whose application does what rotation.h asks. `listed` is its durable part.

    `features` are those of `Config.responder`. Its store of resumptions answers unless `is_slow`.
    """

    def __init__(
        self, keys, listed, next_key=None, replace_keys=False, options=OPTIONS, **features
    ):
        self.store, self.is_slow, self._awaiting_store = tinlatch.Resumptions(), False, []
        self.listed, self.announced, self.accepts = listed, {}, True
        self.called, self.received, self._keys = [], [], {}
        for key in keys:
            config = Config.responder(key, {}, Link.DATAGRAM, options, **features)
            config._look_up = lambda _: [*self.listed, *self.announced]
            config._hand_over(key, next_key, replace_keys)
            self._keys[config] = key
        self.endpoint = tinlatch.Endpoint(list(self._keys), now=0)

    def exchange(self, packets, now):
        """Gives its own."""
        replies = self._run(now)
        for packet in packets:
            self.endpoint.input(packet, now)
            replies += self._run(now)
        return replies

    def _run(self, now):
        replies = []
        while self._awaiting_store and not self.is_slow:
            self.store.answer(self._awaiting_store.pop(), now)
        while (polled := self.endpoint.poll(now))[0] is not Event.NONE:
            event, caller = polled
            if event is Event.WORK:
                self.endpoint.work()
            elif event is Event.OUTPUT:
                replies.append(self.endpoint.output(1200))
            elif event is Event.OPENED:
                self.called.append((caller.peer, self._keys[caller.config]))
            elif event is Event.READABLE:
                self.received.append(caller.recv())
            elif event is Event.RESUMPTION and self.is_slow:
                self._awaiting_store.append(caller)
            elif event is Event.RESUMPTION:
                self.store.answer(caller, now)
            elif event is Event.AUTHORIZE and self.accepts is not None:
                assert rotation.accept_key(caller._calls, self.accepts and self._decide(caller))
        return [reply for reply in replies if reply]

    def _decide(self, caller):
        named = tinlatch.PublicKey(rotation.announced_key(caller._calls), caller.peer.type)
        if caller._calls.request() == constants.TNL_REQUEST_NEXT_KEY:
            self.announced[named] = caller.peer
        elif self.announced.pop(caller.peer, None) == named:
            self.listed[:] = [caller.peer]
        return caller.peer in self.listed


class Call:
    """A device's channel, which runs until it may sleep. `carries` may lose a packet."""

    def __init__(self, keyring, responder, options=OPTIONS, carries=lambda _: True, **features):
        self.channel = Channel(Config.initiator(keyring, None, Link.DATAGRAM, options, **features))
        self.resumption = None
        self.responder, self.carries, self.sent = responder, carries, []
        self.now = getattr(responder, "now", 0.0)
        self.channel.start()

    def run(self, until=None, alive=lambda: True):
        """Says whether a session is open at the end."""
        channel, arriving = self.channel, deque()
        until = until or (lambda: not channel.more_waits)
        for _ in range(5000):
            poll = channel.poll(self.now)
            if not alive() or poll.state is State.FAILED:
                return False
            if Want.WORK in poll.wants:
                channel.work()
            elif Want.RESUMPTION in poll.wants:
                self.resumption = channel.resumption
                channel.resumption_stored(self.resumption, True)
            elif Want.OUTPUT in poll.wants:
                self.sent.append(packet := channel.output(1200, self.now))
                arriving += self.responder.exchange([packet] * self.carries(packet), self.now)
            elif arriving:
                if self.carries(packet := arriving.popleft()):
                    channel.input(packet, self.now)
            elif poll.state is State.OPEN and until():
                self.responder.now = self.now
                return True
            else:
                self.responder.now = self.now = self.now + (poll.sleep or 1) + 0.001
                arriving += self.responder.exchange([], self.now)
        raise AssertionError("the call never ends")
