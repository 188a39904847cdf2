"""A server and a client in one program, over UDP on loopback."""

import asyncio

import tinlatch


async def echo(connection: tinlatch.Connection) -> None:
    async for message in connection:
        await connection.send(f"{connection.name} said ".encode() + message)


async def main() -> None:
    hub, sensor = tinlatch.SecretKey.generate(), tinlatch.SecretKey.generate()
    peers = {"sensor": sensor.public_key}
    async with (
        await tinlatch.start_server(echo, "udp://127.0.0.1:0", hub, peers) as server,
        await tinlatch.open_connection(server.address, sensor, hub.public_key) as connection,
    ):
        await connection.send(b"21.5 C")
        print((await connection.recv()).decode())


asyncio.run(main())
