"""The keys and the responders of the tests of rotation."""

from tinlatch import SecretKey, Voucher

from tests.models import rotation as model
from tests.support.keyrings import Call, Flash, Hub
from tests.support.samples import sample, source

OLD, NEW, THIRD, DEVICE, SUCCESSOR = map(SecretKey, map(sample, ("old", "new", "3", "it", "next")))
ISSUER, IMPOSTOR = (SecretKey(sample(name), "ed25519") for name in ("issuer", "impostor"))
FLEET = {"issuer": ISSUER.public_key, "audience": "meters"}


def voucher(key=NEW, serial=1, audience="meters", issuer=ISSUER):
    return Voucher.issue(issuer, key.public_key, audience, serial)


def hub(*keys, **settings):
    return Hub(keys, [DEVICE.public_key], **settings)


def wake(flash, responder, **pins):
    """Boots and calls. Gives the keyring's state, or None if the call has failed."""
    keyring = flash.boot(DEVICE, OLD.public_key, **pins)
    return keyring.state if Call(keyring, responder).run(alive=lambda: flash.powered) else None


def pins(state):
    return state.peer, state.spare


class Modelled:
    """The model in place of a hub, for one call."""

    def __init__(self, *keys, handover=b"", answers=None, features=model.FEATURE):
        peers = DEVICE.public_key.raw, SUCCESSOR.public_key.raw
        secrets = [key._raw for key in keys]
        self.model = model.Responder(secrets, peers, source(b"model"), handover, features)
        self.model.answers = answers or self.model.answers

    def exchange(self, packets, now):
        for packet in packets:
            self.model.input(packet)
        replies, self.model.output = self.model.output, []
        return replies


def handing(key, statement=b""):
    return Modelled(OLD, handover=key.public_key.raw + bytes(statement))


def flipped(statement, bit=0):
    return (int.from_bytes(bytes(statement), "big") ^ 1 << bit).to_bytes(
        len(bytes(statement)), "big"
    )


def replacing():
    (flash := Flash()).boot(DEVICE, OLD.public_key).replace_key(SUCCESSOR)
    return flash
