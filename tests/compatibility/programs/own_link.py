"""The I/O-free channel, for a link of your own: here, packets of 20 bytes in memory."""

import time

from tinlatch import Channel, Config, Link, Outcome, SecretKey, Want


def step(channel: Channel, peer: Channel) -> None:
    """Meets one want of a channel. A real program waits for input for `poll.sleep` seconds."""
    poll = channel.poll(time.monotonic())
    if poll.error:
        raise poll.error
    if Want.WORK in poll.wants:
        channel.work()
    elif Want.RECV in poll.wants:
        print("received", channel.recv())
    elif Want.OUTPUT in poll.wants:
        peer.input(channel.output(20, time.monotonic()), time.monotonic())


phone_key, lock_key = SecretKey.generate(), SecretKey.generate()
phone = Channel(Config.initiator(phone_key, lock_key.public_key, Link.PACKET))
lock = Channel(Config.responder(lock_key, {"phone": phone_key.public_key}, Link.PACKET))
phone.start()
lock.start()

ticket = None
while ticket is None or phone.outcome(ticket) is Outcome.PENDING:
    ticket = ticket or phone.send(b"unlock")
    step(phone, lock)
    step(lock, phone)
print(phone.outcome(ticket).name)
