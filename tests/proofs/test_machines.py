"""The quick part of the search with Spin, and what ties it to the core's tables."""

import pytest

from lab import build
from lab.prove import machines
from lab.prove._claim import UnprovedError
from lab.prove.machines import tables
from lab.prove.machines.spin import Search, search


@pytest.mark.parametrize(
    ("quick", "fault"),
    [
        ("renewal/one_change/one_fault", "renewal/keeps_old_key"),
        ("pairing/one_fault", "pairing/refusal_closes_window"),
        ("wakes/one_fault", "wakes/ignores_the_store"),
    ],
)
def test_a_model_holds_and_finds_a_planted_fault(quick, fault):
    bounds = machines.QUICK_SEARCHES[quick]
    found = search(*bounds)
    assert found.states > 5000
    assert tables.check_taken(bounds[0], found) > 10

    bounds, rule, planted = machines.FAULTS[fault]
    with pytest.raises(UnprovedError, match=rule):
        search(*bounds, planted)
    story = (build.BUILD / f"{bounds[0]}-run.txt").read_text()
    assert "node 0 sends packet" in story
    assert f"broken: {rule.replace(' ', '_')}" in story


def test_the_list_has_the_transitions_of_the_core(monkeypatch):
    assert set(tables.compiled().values()) == set(tables.listed())

    changed = tables.listed()
    changed["exchange IDLE ANSWER WORKING"] = changed.pop("exchange WAITING ANSWER WORKING")
    monkeypatch.setattr(tables, "listed", lambda: changed)
    with pytest.raises(UnprovedError, match="IDLE ANSWER WORKING, exchange WAITING ANSWER"):
        tables.compare()
    with pytest.raises(UnprovedError, match="IDLE ANSWER WORKING"):
        tables.check_taken("pairing", Search(1, frozenset()))


def test_each_fault_can_still_be_planted(tmp_path):
    for _, _, fault in machines.FAULTS.values():
        assert fault.plant(tmp_path).read_text() != fault.source.read_text()
