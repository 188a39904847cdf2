"""What a handshake's messages weigh over a legacy group."""

import tinlatch

key = tinlatch.SecretKey.generate("x19119", legacy=True)
options = tinlatch.Options(suite="Noise_XX_x19119_ChaChaPoly_SHA256", legacy=True)

hub = tinlatch.SecretKey.generate("x19119", legacy=True)
writer = tinlatch.NoiseHandshake.initiator(key, hub.public_key, options)
reader = tinlatch.NoiseHandshake.responder(hub, {"node": key.public_key}, options)
while not writer.finished:
    message = writer.write()
    print(len(message), "bytes")
    reader.read(message)
    writer, reader = reader, writer
