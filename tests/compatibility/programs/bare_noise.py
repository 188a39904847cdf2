"""A standard Noise handshake, for a peer that brings its own framing."""

from tinlatch import NoiseHandshake, Options, SecretKey

options = Options(suite="Noise_IK_25519_ChaChaPoly_BLAKE2s")
device, hub = SecretKey.generate("x25519"), SecretKey.generate("x25519")
caller = NoiseHandshake.initiator(device, hub.public_key, options)
answerer = NoiseHandshake.responder(hub, {"device": device.public_key}, options)

assert answerer.read(caller.write(b"early")) == b"early"
caller.read(answerer.write())
sending, receiving = caller.transport(), answerer.transport()
assert receiving.open(sending.seal(b"hello")) == b"hello"
