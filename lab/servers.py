"""Mosquitto and nginx as child processes on loopback."""

from __future__ import annotations

import getpass
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

STREAM_MODULE = "/usr/lib/nginx/modules/ngx_stream_module.so"
_PATIENCE = 120
_Self = TypeVar("_Self", bound="Server")


def find(program: str) -> str | None:
    return shutil.which(program, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")


def free_port(kind: int = socket.SOCK_STREAM) -> int:
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Server:
    def __init__(self, program: str, arguments: list[str], log: Path, ready: Callable[[], bool]):
        self._command, self._log, self._ready = [find(program) or program, *arguments], log, ready
        self.start()

    def start(self) -> None:
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log)
        deadline = time.monotonic() + _PATIENCE
        while not self._ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"{self._command[0]} did not start: {self._log.read_text()}")
            time.sleep(0.01)

    def stop(self) -> None:
        """Cleanly."""
        self.process.terminate()
        self.process.wait(_PATIENCE)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.kill()


class Mosquitto(Server):
    def __init__(self, folder: Path, *settings: str) -> None:
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        config, log = folder / "mosquitto.conf", folder / "mosquitto.log"
        lines = [
            *(f"user {getpass.getuser()}", "set_tcp_nodelay true", "max_queued_messages 100000"),
            *("persistence true", f"persistence_location {folder}/"),
            f"listener {self.port} 127.0.0.1",
            *(settings or ["allow_anonymous true"]),
        ]
        config.write_text("\n".join([*lines, ""]))
        super().__init__(
            "mosquitto", ["-c", str(config)], log, lambda: " running" in log.read_text()
        )


class Balancer(Server):
    """nginx's stream module, in front of these UDP ports."""

    def __init__(self, folder: Path, ports: list[int]) -> None:
        port = free_port(socket.SOCK_DGRAM)
        self.address = f"udp://127.0.0.1:{port}"
        config, pid = folder / "nginx.conf", folder / "nginx.pid"
        servers = "".join(f"server 127.0.0.1:{upstream}; " for upstream in ports)
        config.write_text(
            f"load_module {STREAM_MODULE};\n"
            f"daemon off; master_process off; pid {pid}; error_log stderr; events {{}}\n"
            "stream {\n"
            f"upstream gateways {{ hash $remote_addr$remote_port consistent; {servers}}}\n"
            f"server {{ listen 127.0.0.1:{port} udp; proxy_pass gateways; }} }}\n"
        )
        arguments = ["-p", str(folder), "-e", "stderr", "-c", str(config)]
        super().__init__("nginx", arguments, folder / "nginx.log", pid.exists)
