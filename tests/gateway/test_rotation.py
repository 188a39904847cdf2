"""A gateway hands over its next key, says who has it, and lets devices replace theirs."""

import asyncio
from types import SimpleNamespace

import pytest
import tinlatch
from tinlatch import Keyring, SecretKey, Voucher
from tinlatch.gateway import Result, start_gateway

from tests.support.programs import in_event_loop, run, until

from .rotating import CLIENT, keyring, report, serving

ADDRESS = "udp://127.0.0.1:0"


def usage(gateway):
    return [(row["role"], row["devices"]) for row in gateway.summary()["keys"]]


@in_event_loop
async def test_devices_move_to_the_next_key_and_are_counted(site):
    new, issuer = SecretKey.generate(), SecretKey.generate("ed25519")
    voucher = Voucher.issue(issuer, new.public_key, "meters", 1)
    rings = keyring(site), keyring(site, "meter", issuer=issuer.public_key, audience="meters")
    async with serving(site, [new, site.key], next_key=voucher) as gateway:
        for moved in (0, 2):
            for ring in rings:
                await report(gateway, ring)
            assert usage(gateway) == [("next", moved), ("old", 2 - moved), (None, 1)]
        await report(gateway, site.keys["pump"], site.key.public_key)
        assert usage(gateway) == [("next", 2), ("old", 1), (None, 0)]
        assert "failed_handshakes" not in gateway.summary()["totals"]
    async with serving(site, new) as gateway:
        await report(gateway, keyring(site))
        assert (gateway.heard, usage(gateway)) == ([("door", b"reading")], [])
    assert (site.folder / "door.keyring").stat().st_mode & 0o777 == 0o600


@in_event_loop
async def test_a_device_that_resumes_comes_to_shake_hands_for_either_change(site):
    new, ring, state = SecretKey.generate(), keyring(site), site.folder / "state"

    async def calls(gateway, count):
        """A letter for each: a wake, or a full handshake."""
        letters = ""
        for _ in range(count):
            wakes = gateway.summary()["totals"].get("wakes", 0)
            await report(gateway, ring, resume=site.folder / "ticket")
            letters += "HW"[gateway.summary()["totals"].get("wakes", 0) - wakes]
        return letters

    async with serving(site, state=state) as gateway:
        assert await calls(gateway, 3) == "HWW"
    settings = {"state": state, "next_key": new.public_key, "replace_keys": True}
    async with serving(site, [new, site.key], **settings) as gateway:
        assert await calls(gateway, 11) == "WWWWWWWHHWW"
        assert (ring.state.peer, usage(gateway)[0]) == (new.public_key, ("next", 1))
        ring.replace_key(successor := SecretKey.generate())
        assert await calls(gateway, 3) == "HHW"
        assert ring.state.public_key == successor.public_key


@in_event_loop
async def test_a_next_key_must_be_served_beside_another(site, caplog):
    new = SecretKey.generate()
    for keys, cause in (([site.key], "must be served too"), ([new], "needs the present one")):
        with pytest.raises(tinlatch.ArgumentError, match=cause):
            await start_gateway(ADDRESS, keys, site.peers, next_key=new.public_key)
    with pytest.raises(tinlatch.ArgumentError, match="needs a peers file"):
        await start_gateway(ADDRESS, site.key, site.peers, replace_keys=True)
    async with serving(site, [site.key, new], next_key=new.public_key):
        assert "next_key_is_default" in caplog.text


@pytest.mark.parametrize("with_state", [False, True])
@in_event_loop
async def test_a_device_replaces_its_key_and_keeps_its_name_and_downlinks(site, with_state):
    site.peers_file.write_text(site.peers_file.read_text().replace("door", "door  # in the hall"))
    ring, new, before = keyring(site), SecretKey.generate(), site.peers_file.read_text()
    ring.replace_key(new)
    state = site.folder / "state" if with_state else None
    async with serving(site, replace_keys=True, state=state) as gateway:
        await report(gateway, ring, payload=b"old")
        assert site.peers_file.read_text() == before
        assert ring.state.call_again
        downlink = gateway.send("door", b"kept")
        assert await report(gateway, ring, payload=b"new") == [b"kept"]
        assert await downlink is Result.DELIVERED
        assert gateway.heard == [("door", b"old"), ("door", b"new")]
        assert ring.state[:2] == (new.public_key, None)
        old_token = str(site.keys["door"].public_key)
        assert site.peers_file.read_text() == before.replace(old_token, str(new.public_key))
        with pytest.raises(tinlatch.AuthenticationError):
            await report(gateway, site.keys["door"], site.key.public_key)


@in_event_loop
async def test_a_restart_between_the_two_steps_only_repeats_the_first(site):
    ring, new = keyring(site), SecretKey.generate()
    ring.replace_key(new)
    for calls in (1, 2):
        async with serving(site, replace_keys=True) as gateway:
            for _ in range(calls):
                assert ring.state.next_public_key == new.public_key
                await report(gateway, ring)
    assert ring.state.public_key == tinlatch.Peers.load(site.peers_file)["door"] == new.public_key


@in_event_loop
async def test_a_key_that_is_in_use_or_not_allowed_is_refused(site):
    before = site.peers_file.read_text()
    cases = (site.keys["pump"], True), (site.key, True), (SecretKey.generate(), False)
    for key, allowed in cases:
        (ring := keyring(site)).replace_key(key)
        async with serving(site, replace_keys=allowed) as gateway:
            await report(gateway, ring)
        assert isinstance(ring.state.error, tinlatch.RefusedError)
        assert not ring.state.call_again
        (site.folder / "door.keyring").unlink()
    assert site.peers_file.read_text() == before


@in_event_loop
async def test_to_announce_a_strangers_key_does_not_give_the_stranger_our_name(site):
    stranger, before = SecretKey.generate(), site.peers_file.read_text()
    (ring := keyring(site)).replace_key(stranger)
    async with serving(site, replace_keys=True) as gateway:
        await report(gateway, ring)
        address, peer = gateway.addresses[0], site.key.public_key
        link = await tinlatch.open_connection(address, stranger, peer, options=CLIENT)
        await link.send(b"not the door's")
        await report(gateway, site.keys["pump"], peer)
        assert [name for name, _ in gateway.heard] == ["door", "pump"]
        await link.abort()

        # Nor does it help to have changed from some other key.
        other = Keyring(site.folder / "other", SecretKey.generate(), peer)
        other.replace_key(stranger)
        with pytest.raises(tinlatch.ChannelError):
            await report(gateway, other)
        assert [name for name, _ in gateway.heard] == ["door", "pump"]
    assert site.peers_file.read_text() == before


@in_event_loop
async def test_a_revoked_device_loses_its_announced_key_too(site):
    (ring := keyring(site)).replace_key(SecretKey.generate())
    async with serving(site, replace_keys=True) as gateway:
        await report(gateway, ring)
        tinlatch.remove_peer(site.peers_file, "door")
        await until(lambda: gateway.summary()["gauges"]["peers"] == 2)
        with pytest.raises(tinlatch.AuthenticationError):
            await report(gateway, ring)


@in_event_loop
async def test_a_peers_file_that_cannot_be_rewritten_leaves_the_device_its_old_key(site):
    (ring := keyring(site)).replace_key(SecretKey.generate())
    async with serving(site, replace_keys=True) as gateway:
        await report(gateway, ring)
        site.peers_file.write_text(site.peers_file.read_text() + "half a line\n")
        with pytest.raises(tinlatch.ChannelError):
            await report(gateway, ring)
        assert "line 5" in gateway.summary()["faults"]["new keys"]
        for payload in (b"still", b"here"):
            await report(gateway, ring, payload=payload)
            assert gateway.heard[-1] == ("door", payload)

        site.peers_file.write_text(site.peers_file.read_text().removesuffix("half a line\n"))
        await until(lambda: not gateway.summary()["faults"])
        for _ in range(2):
            await report(gateway, ring)
        assert ring.state.public_key == tinlatch.Peers.load(site.peers_file)["door"]
        assert ring.state.public_key != site.keys["door"].public_key


def test_show_lists_who_is_not_known_to_use_the_next_key(site):
    (new := SecretKey.generate()).save(site.folder / "new.key")
    (site.folder / "new.pub").write_text(str(new.public_key))
    (site.folder / "gateway.toml").write_text('next-key = "new.pub"')
    arguments = ("gateway", ADDRESS, "-i", site.folder / "new.key", *site.arguments()[2:])
    site.arguments = lambda *extra, address: (*arguments, *extra)
    gateway = SimpleNamespace(
        addresses=[site.command("--config", site.folder / "gateway.toml").address]
    )
    for name in ("door", "door", "meter"):
        asyncio.run(report(gateway, keyring(site, name)))
    assert [peer["name"] for peer in site.show("--old-key")["peers"]] == ["meter", "pump"]
    printed = run("show", "--control", site.control).stdout.decode()
    assert f"1        next  {new.public_key}" in printed
    assert f"1        old   {site.key.public_key}" in printed
