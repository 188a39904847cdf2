"""The web app's links and databases, as the second release wrote them, open whole in Chromium."""

from lab.web import serving_app
from tests.web.node import JS, make, output

from .samples import STORED


def test_the_apps_links_and_databases(tmp_path):
    make("app")
    with serving_app(0) as origin:
        output(tmp_path, "node", JS / "test/browser/stored.js", f"{origin}/", STORED / "web")
