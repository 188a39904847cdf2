import contextlib
import types

import pytest
import tinlatch

from .programs import Listener


@pytest.fixture
def keys(tmp_path):
    """A server, a client that it has pinned and a stranger, in memory and in files."""
    made = {name: tinlatch.SecretKey.generate() for name in ("server", "client", "stranger")}
    for name, key in made.items():
        key.save(tmp_path / f"{name}.key")
    peers = tinlatch.Peers({"client": made["client"].public_key})
    peers.save(tmp_path / "peers.txt")
    return types.SimpleNamespace(**made, peers=peers, folder=tmp_path)


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def listen(keys, cleanup):
    """Starts `tinlatch listen` as the server."""
    return lambda *args, **kwargs: cleanup.enter_context(Listener(keys, *args, **kwargs))
