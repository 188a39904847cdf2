"""examples/store against a dict, with the power cut in every write and erasure."""

import random
import struct

import pytest

from lab import build
from lab.emulators import machine

PAGE = 128
KEYS = (0, 1, 2, 255)
NEVER = 0x7FFF_FFFF


@pytest.fixture(scope="module")
def library():
    sources = ("tests/harness/store.c", "examples/store/store.c")
    return machine.load("host", *(build.ROOT / source for source in sources))


class Store:
    """Flash with this image, from power-on."""

    def __init__(self, library, image, cut=NEVER, torn=bytes(PAGE)):
        self.call, self.size = library.call, len(image)
        self.call("test_insert", image, len(image) // PAGE, cut, torn)

    def put(self, key, value):
        return self.call("test_put", key, value, len(value)) == 1

    def put_secret(self, key, value):
        return self.call("test_put_secret", key, value, len(value)) == 1

    def values(self):
        value = bytearray(PAGE)
        return {key: bytes(value[:n]) for key in KEYS if (n := self.call("test_get", key, value))}

    def power_off(self):
        image = bytearray(self.size)
        self.operations = self.call("test_extract", image)
        assert self.operations >= 0, "a word was written twice"
        return bytes(image)


def seal(number):
    return struct.pack("<HH", number, number ^ 0xFFFF)


def some_change(dice):
    """Among the values are blank words, and words that look like records."""
    words = [dice.choice([dice.randbytes(4), b"\xff" * 4, seal(0x0401), seal(2)]) for _ in range(5)]
    return dice.choice(KEYS), b"".join(words)[: dice.choice([0, 1, 3, 4, 9, 16, 20])]


def changed(values, key, value):
    return {name: kept for name, kept in (values | {key: value}).items() if kept}


def tears(dice):
    """Which bits the last operation changes: none, all, some, most, few, and all of some words."""
    a, b, c = (int.from_bytes(dice.randbytes(PAGE), "little") for _ in range(3))
    yield from (bytes(PAGE), b"\xff" * PAGE)
    yield from (bits.to_bytes(PAGE, "little") for bits in (a, a | b | c, a & b & c))
    yield bytes(8) + b"\xff" * (PAGE - 8)
    yield b"\xff" * 4 + bytes(PAGE - 4)


@pytest.mark.parametrize(("pages", "new"), [(2, 0xFF), (3, 0x00), (2, None)])
def test_a_cut_in_any_write_or_erasure_leaves_the_old_value_or_the_new(library, pages, new):
    dice = random.Random(pages)
    image = dice.randbytes(pages * PAGE) if new is None else bytes([new]) * pages * PAGE
    values, compactions = {}, 0
    for _ in range(80):
        key, value = some_change(dice)
        wanted, whole = changed(values, key, value), Store(library, image)
        assert whole.put(key, value)
        assert whole.values() == wanted
        outcomes = [(whole.power_off(), wanted)]
        compactions += any(library.call("test_erasures", page) for page in range(pages))
        for cut in range(whole.operations):
            for torn in tears(dice):
                store = Store(library, image, cut, torn)
                durable = store.put(key, value)
                left = store.power_off()
                store = Store(library, left)
                found = store.values()
                assert found == wanted or (found == values and not durable)
                outcomes.append((left, found))
                later = some_change(dice)
                assert store.put(*later)
                assert store.values() == changed(found, *later)
                store.power_off()
        image, values = dice.choice([outcomes[0], dice.choice(outcomes)])  # so cuts pile up
    assert compactions > 10


def words_of(data):
    return {data[at : at + 4] for at in range(0, len(data), 4)}


@pytest.mark.parametrize("pages", [2, 3])
def test_a_secret_survives_any_cut_and_nothing_is_left_of_earlier_ones(library, pages):
    dice = random.Random(pages)
    image, values = b"\xff" * pages * PAGE, {}
    plain = words_of(bytes(4) + b"\xff" * 4 + b"TKV\x01aaaabbbb")

    def put_and_look(store, held):
        """Other values are all of one letter, so any other word would be a secret's, or part."""
        secret = dice.randbytes(24)
        assert store.put_secret(0, secret)
        assert store.values() == held | {0: secret}
        rest = words_of(store.power_off()) - plain - words_of(secret)
        assert all(word == seal(word[0] + 256 * word[1]) for word in rest)

    for _ in range(12):
        secret, whole = dice.randbytes(24), Store(library, image)
        other = dice.choice(KEYS[1:]), dice.choice([b"aaaa", b"bbbbbbbb"])
        assert whole.put(*other)
        image, values = whole.power_off(), changed(values, *other)
        wanted, whole = changed(values, 0, secret), Store(library, image)
        assert whole.put_secret(0, secret)
        outcomes = [(whole.power_off(), wanted)]
        for cut in range(whole.operations):
            for torn in tears(dice):
                store = Store(library, image, cut, torn)
                done = store.put_secret(0, secret)
                left = store.power_off()
                store = Store(library, left)
                found = store.values()
                assert found == wanted or (found == values and not done)
                assert not done or not words_of(values.get(0, b"")) & words_of(left)
                outcomes.append((left, found))
                put_and_look(store, found)
        image, values = dice.choice([outcomes[0], dice.choice(outcomes)])


def test_a_value_that_does_not_fit_is_refused_and_costs_nothing(library):
    store = Store(library, bytes(2 * PAGE))
    assert store.put(0, b"a" * 56)
    assert store.put(1, b"b" * 56)
    image = store.power_off()
    assert not store.put(2, b"c")
    assert not store.put(1, b"c" * 57)
    assert store.power_off() == image
    assert store.put(1, b"c" * 56)
    assert store.put(0, b"")
    assert store.put(2, b"d")
    assert store.values() == {1: b"c" * 56, 2: b"d"}


def test_the_pages_wear_evenly_and_the_generation_may_wrap(library):
    store = Store(library, bytes(3 * PAGE))
    for number in range(66_000):  # each takes a page
        assert store.put(0, number.to_bytes(100, "little"))
        if number > 65_500:
            assert store.values() == {0: number.to_bytes(100, "little")}
    assert [library.call("test_erasures", page) for page in range(3)] == [22_000] * 3


def test_another_version_is_neither_read_nor_changed_if_its_page_is_current(library):
    def page(version, generation):
        return (b"TKV" + version + seal(generation) + seal(0x0402) + b"kept").ljust(PAGE, b"\xff")

    for older in (bytes(PAGE), page(b"\x01", 4)):
        store = Store(library, image := older + page(b"\x02", 5))
        assert store.values() == {}
        assert not any([store.put(0, b"a"), store.put(2, b""), store.put_secret(2, b"a")])
        assert store.power_off() == image
    store = Store(library, page(b"\x03", 4) + page(b"\x01", 5))  # as a cut erasure may leave it
    assert store.put(0, b"a")
    assert store.values() == {0: b"a", 2: b"kept"}


def test_version_1_is_as_documented(library):
    page = (b"TKV\x01" + seal(0) + seal(0x0502) + b"hello").ljust(PAGE, b"\xff")
    store = Store(library, bytes(2 * PAGE))
    assert store.put(2, b"hello")
    assert store.power_off() == page + bytes(PAGE)
