import pytest

from lab import servers

from .site import Site


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as made:
        yield made


@pytest.fixture
def mosquitto(site):
    """Starts a broker with these settings."""
    if not servers.find("mosquitto"):
        pytest.skip("Mosquitto is missing; tools/install-packages gateway installs it")
    return lambda *settings: site.enter_context(servers.Mosquitto(site.folder, *settings))
