"""The C channel as either end of a wake, with the model at the other."""

from tests.models.peer import NOTICE
from tests.models.resumption import FIRST_TICKET
from tests.support.c_channel import OK
from tests.support.c_wake import Waking
from tests.support.samples import pair

SETTINGS = pair("julia")
STORED = FIRST_TICKET.stored(SETTINGS[0])
READING = b"8 bytes!"
IN_DOUBT, MORE_NONE, MORE_WAITS = 2, 1, 2
ERR_ARGUMENT, ERR_STATE, ERR_RANDOM, ERR_AUTH, ERR_UNKNOWN_PEER = -1, -2, -16, -19, -20
ERR_RESUMPTION = -33


def device(core, stored=STORED, message=READING, settings=SETTINGS, **options):
    talk = Waking(
        core, "initiator", settings, stored, **({"link": "datagram", "mtu": 999} | options)
    )
    talk.model.ticket = FIRST_TICKET
    assert not message or talk.send(message) == OK
    return talk


def server(core, stored=STORED, settings=SETTINGS, **options):
    return Waking(core, "responder", settings, stored, **({"link": "packet", "mtu": 999} | options))


def types(talk):
    return [packet[0] for packet in talk.packets]


def wake_of(talk, ticket=FIRST_TICKET, message=READING):
    talk.model.wake(ticket, message)
    return talk.model.output.pop()


def answer_to(talk, packet):
    """All that the C side sends in answer. The model hears none of it."""
    before, talk.deliver = len(talk.packets), lambda _: False
    talk.give(packet)
    talk.settle()
    talk.deliver = lambda _: True
    return talk.packets[before:]


def is_refusal(packets):
    return [(packet[0], packet[5:]) for packet in packets] == [(NOTICE, b"\x01")]


OTHER = pair("julia", " of another")
