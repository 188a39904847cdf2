"""Appends each device's readings to a file, and confirms one only when it is on the disk.

python collector.py ADDRESS KEY PEERS READINGS
"""

import asyncio
import json
import os
import sys

import tinlatch


def store(path: str, device: str | None, reading: bytes) -> None:
    with open(path, "a", encoding="utf-8") as file:
        print(json.dumps([device, reading.decode(errors="replace")]), file=file, flush=True)
        os.fsync(file.fileno())


async def main(address: str, key_file: str, peers_file: str, readings: str) -> None:
    async def collect(connection: tinlatch.Connection) -> None:
        async for message in connection:
            await asyncio.to_thread(store, readings, connection.name, message)
            connection.confirm(message)

    key, peers = tinlatch.SecretKey.load(key_file), tinlatch.Peers.load(peers_file)
    options = tinlatch.Options(hold_confirmations=True)
    async with await tinlatch.start_server(collect, address, key, peers, options=options) as server:
        print(f"listening on {server.address}", file=sys.stderr)
        await server.serve_forever()


if len(sys.argv) != 5:
    sys.exit(__doc__)
asyncio.run(main(*sys.argv[1:]))
