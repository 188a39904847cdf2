"""The gateway as a library: prints each uplink, and answers it.

python thank_devices.py ADDRESS KEY PEERS
"""

import asyncio
import sys

from tinlatch import SecretKey
from tinlatch.gateway import start_gateway


async def serve(address: str, key_file: str, peers_file: str) -> None:
    async with await start_gateway(address, SecretKey.load(key_file), peers_file) as gateway:
        print("listening on", *gateway.addresses, file=sys.stderr)
        async for uplink in gateway:
            print(uplink.name, uplink.payload, flush=True)
            uplink.confirm()
            gateway.send(uplink.name, b"thanks", ttl=10)


if len(sys.argv) != 4:
    sys.exit(__doc__)
asyncio.run(serve(*sys.argv[1:]))
