"""An endpoint and the phones that call it, on a virtual clock."""

from collections import defaultdict

import tinlatch
from tinlatch import Channel, Config, Endpoint, Event, Link, Options, SecretKey, State, Want

from tests.models.password import record
from tests.support.password_ends import RIGHT, SALT

HELLO, COOKIE_HELLO, COOKIE, NOTICE = 0x10, 0x18, 0x19, 0x1A
XX, NN = "Noise_XX_25519_ChaChaPoly_SHA256", "Noise_NN_25519_ChaChaPoly_SHA256"
OWN = SecretKey.generate()
KEYS = [SecretKey.generate() for _ in range(20)]
PEERS = {f"peer {number}": key.public_key for number, key in enumerate(KEYS)}
RECORD = tinlatch.PasswordRecord(record(RIGHT, SALT))


def responder(key=OWN, link=Link.DATAGRAM, peers=PEERS, **options):
    return Config.responder(key, peers, link, Options(retry=1, **options))


def at(host, port=0):
    return bytes([host]) + port.to_bytes(2, "big")


class Phone:
    def __init__(self, site, address, config):
        self.site, self.address, self.channel = site, address, Channel(config)
        self.channel.start()
        self.lose = lambda _packet: False
        self.received, self.stretch = [], None

    @property
    def poll(self):
        return self.channel.poll(self.site.now)

    def packets(self):
        channel = self.channel
        while (wants := self.poll.wants) & (Want.WORK | Want.PASSWORD | Want.AUTHORIZE):
            if Want.PASSWORD in wants:
                channel.enter_password(self.stretch(channel.stretching))
            elif Want.AUTHORIZE in wants:
                channel.authorize(channel.candidate, True)
            channel.work()
        if self.poll.state is State.OPEN:
            self.received += iter(channel.recv, None)
        return list(iter(lambda: channel.output(self.site.mtu, self.site.now), b""))

    def take(self, packet):
        while packet and self.poll.state is not State.FAILED:
            packet = packet[self.channel.input(packet, self.site.now)[1] :]


class Site:
    """An endpoint, the phones that are in range, and all that has been seen."""

    def __init__(self, *configs, mtu=1200, **settings):
        self.now, self.mtu, self.configs = 0.0, mtu, configs or [responder()]
        self.endpoint = Endpoint(self.configs, now=0, address_size=3, host_size=1, **settings)
        self.phones, self.open, self.messages, self.endings, self.failures = [], [], [], [], []
        self.sent, self.on_open = defaultdict(list), lambda _caller: None

    def phone(self, number, address=None, *, key=None, peer=OWN.public_key, join=True, **options):
        link, options = self.configs[0].link, Options(retry=1, **options)
        config = Config.initiator(key or KEYS[number], peer, link, options)
        phone = Phone(self, address or at(number + 1), config)
        self.phones += [phone] * join
        return phone

    def give(self, packet, address):
        """Gives what that address is sent in return."""
        before = len(self.sent[address])
        while packet:
            packet = packet[self.endpoint.input(packet, self.now, address)[1] :]
            self.serve()
        return self.sent[address][before:]

    def serve(self):
        while (polled := self.endpoint.poll(self.now))[0] is not Event.NONE:
            event, caller = polled
            if event is Event.WORK:
                self.endpoint.work()
            elif event is Event.OUTPUT:
                self._transmit(self.endpoint.destination[0], self.endpoint.output(self.mtu))
            elif event is Event.AUTHORIZE:
                caller.authorize(caller.candidate, True)
            elif event is Event.OPENED:
                self.open.append(caller)
                self.on_open(caller)
            elif event is Event.READABLE:
                self.messages += iter(caller.recv, None)
            elif event is Event.ENDED:
                self.open.remove(caller)
                self.endings.append(type(caller.error))
            elif event is Event.FAILED:
                self.failures.append(type(caller.error))

    def _transmit(self, address, packet):
        if packet:
            self.sent[address].append(packet)
            for phone in self.phones:
                if phone.address == address and not phone.lose(packet):
                    phone.take(packet)

    def run(self, seconds=0.0, each_step=lambda: None):
        end = self.now + seconds
        while True:
            self.serve()
            while flight := [(p, packet) for p in self.phones for packet in p.packets()]:
                for phone, packet in flight:
                    each_step()
                    if not phone.lose(packet):
                        self.give(packet, phone.address)
            if self.now >= end:
                return
            self.now += 0.125

    def hello(self, address, number):
        """A stranger's, with its cookie if one is asked for."""
        head = number.to_bytes(4, "little")
        answers = self.give(bytes([HELLO]) + head + bytes(32), address)
        if answers and answers[0][0] == COOKIE:
            answers = self.give(bytes([COOKIE_HELLO]) + answers[0][1:] + bytes(32), address)
        return answers
