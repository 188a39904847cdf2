"""Stands in for the sensor's radio: radio.py UART_PORT UDP_PORT, both on this machine.

Each datagram becomes one packet on QEMU's UART, and the reverse. Like the radio, it drops any
packet of more than 20 bytes.
"""

import select
import socket
import sys

MTU = 20
END, ESCAPE = b"\xc0", b"\xdb"


def relay(uart: socket.socket, air: socket.socket) -> None:
    """Until the UART closes."""
    pending, caller = b"", None
    while True:
        ready, _, _ = select.select([uart, air], [], [])
        if air in ready:
            packet, caller = air.recvfrom(MTU + 1)
            if len(packet) <= MTU:
                escaped = packet.replace(ESCAPE, ESCAPE + b"\xdd").replace(END, ESCAPE + b"\xdc")
                uart.sendall(END + escaped + END)
        if uart in ready:
            if not (data := uart.recv(4096)):
                return
            *frames, pending = (pending + data).split(END)
            for frame in frames:
                packet = frame.replace(ESCAPE + b"\xdc", END).replace(ESCAPE + b"\xdd", ESCAPE)
                if caller and 0 < len(packet) <= MTU:
                    air.sendto(packet, caller)


if __name__ == "__main__":
    uart_port, udp_port = map(int, sys.argv[1:])
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", udp_port))
        relay(socket.create_connection(("127.0.0.1", uart_port)), udp)
