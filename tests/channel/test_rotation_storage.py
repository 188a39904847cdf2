"""What a keyring stores, beside the model; and what a keyring or a handover refuses to serve."""

from dataclasses import replace

import pytest
import tinlatch
from tinlatch._core import ffi, lib

from tests.models import rotation as model
from tests.support import c_api
from tests.support.keyrings import OPTIONS, Call, Flash
from tests.support.rotating import (
    DEVICE,
    FLEET,
    IMPOSTOR,
    ISSUER,
    NEW,
    OLD,
    SUCCESSOR,
    THIRD,
    Modelled,
    flipped,
    hub,
    replacing,
    voucher,
    wake,
)
from tests.support.samples import source

# The model, and what is stored.


def firmware_ids(*keys):
    return b"".join(key.public_key.raw[:4] if key else bytes(4) for key in keys)


def modelled_start():
    pair = SUCCESSOR._raw + SUCCESSOR.public_key.raw
    ids = firmware_ids(OLD, None, ISSUER)
    return model.Stored(next_stage=model.NEW, firmware=ids, pin=OLD.public_key.raw, next=pair)


def converse(theirs, responder, now=0):
    """Gives the responder's packets."""
    replies = []
    while theirs.output:
        for packet in responder.exchange([theirs.output.pop(0)], now):
            theirs.input(packet)
            replies.append(packet)
    return replies


def test_a_responder_answers_only_questions_that_it_knows_and_within_its_buffer():
    responder = hub(NEW, OLD, next_key=voucher(), replace_keys=True)
    theirs = model.Initiator(DEVICE._raw, modelled_start(), source(b"it"))
    theirs.start()
    converse(theirs, responder)
    theirs._change_record = lambda *_: None

    def answer_sizes(body, kind=model.KIND):
        theirs.record(kind, body)
        return [len(packet) - 24 for packet in converse(theirs, responder)]

    for body in (b"", b"\0\0", b"\0\0\1\0", b"\1\0\1", b"\1" + bytes(31), b"\3" + bytes(32)):
        assert answer_sizes(body) == []
    assert answer_sizes(b"\0\0\1", kind=15) == []
    assert answer_sizes(b"\0\0\xff") == [2 + OPTIONS.max_message]
    assert answer_sizes(b"\0\xff\xff") == answer_sizes(b"\0\0\0") == [3]


def test_the_core_and_the_model_store_the_same_bytes_each_calling_the_other():
    stored, flash = modelled_start(), Flash()
    flash.boot(DEVICE, OLD.public_key, **FLEET).replace_key(SUCCESSOR)
    responder = hub(NEW, OLD, next_key=voucher(), replace_keys=True)
    for number, handover in enumerate((NEW.public_key.raw + bytes(voucher()), b"")):
        assert flash.data == stored.encode(DEVICE.public_key.raw)
        wake(flash, Modelled(NEW, OLD, handover=handover), **FLEET)
        theirs = model.Initiator(
            DEVICE._raw, stored, source(bytes([number])), ISSUER.public_key.raw, "meters"
        )
        theirs.start()
        converse(theirs, responder, number)
    assert flash.data == stored.encode(DEVICE.public_key.raw)
    assert (stored.pin, stored.own[32:], stored.serial) == (
        NEW.public_key.raw,
        SUCCESSOR.public_key.raw,
        1,
    )
    assert responder.listed == [SUCCESSOR.public_key]


def test_a_damaged_or_foreign_keyring_is_refused():
    good = modelled_start()
    data = good.encode(DEVICE.public_key.raw)
    unknown = [replace(good, version=2), replace(good, spare_stage=3), replace(good, next_stage=4)]
    for bad in (
        *(flipped(data, bit) for bit in range(0, 8 * len(data), 7)),
        *(stored.encode(DEVICE.public_key.raw) for stored in unknown),
        good.encode(THIRD.public_key.raw),
        data[:-1],
        data + b"\n",
        b"",
    ):
        with pytest.raises(tinlatch.FileError, match="damaged, of a later version, or belongs"):
            Flash(bad).boot(DEVICE, OLD.public_key)


def test_new_firmware_overrides_what_was_learned_but_keeps_the_serial():
    flash = Flash()
    for next_key in (voucher(), voucher(), voucher(THIRD, 2)):
        wake(flash, hub(THIRD, NEW, OLD, next_key=next_key), **FLEET)

    def after_update(peer, **pins):
        return flash.boot(DEVICE, peer.public_key, **FLEET | pins).state[2:5]

    other = SUCCESSOR.public_key
    assert after_update(OLD) == after_update(NEW) == (NEW.public_key, THIRD.public_key, 2)
    assert after_update(OLD, spare=NEW.public_key) == after_update(OLD)
    assert after_update(SUCCESSOR) == (other, None, 2)
    assert after_update(OLD, spare=other) == (NEW.public_key, other, 2)
    assert after_update(OLD, issuer=IMPOSTOR.public_key)[2] == 0


def test_new_firmware_can_withdraw_its_spare_but_not_one_that_was_handed_over():
    flash = replacing()
    assert wake(flash, hub(OLD), spare=NEW.public_key).spare == NEW.public_key
    assert NEW.public_key.raw in flash.data
    assert wake(flash, hub(NEW)) is None
    assert wake(flash, hub(OLD, replace_keys=True)).spare is None
    assert NEW.public_key.raw not in flash.data
    assert wake(flash, hub(OLD), spare=NEW.public_key).spare == NEW.public_key
    wake(flash, hub(THIRD, OLD, next_key=THIRD.public_key), spare=NEW.public_key)
    assert flash.boot(DEVICE, OLD.public_key).state.spare == THIRD.public_key


def test_two_users_of_one_file_do_not_overwrite_each_other(tmp_path):
    first, second = (tinlatch.Keyring(tmp_path / "ring", DEVICE, OLD.public_key) for _ in range(2))
    call = Call(first, hub(NEW, OLD, next_key=NEW.public_key))
    second.replace_key(SUCCESSOR)
    assert call.run()
    assert "another connection has changed it" in str(first.state.error)
    assert Call(first, call.responder, OPTIONS).run()
    assert first.state[1:4] == (SUCCESSOR.public_key, OLD.public_key, NEW.public_key)


# Mistakes in C.


def test_a_keyring_refuses_what_it_cannot_serve():
    made, memory = ffi.new("tnl_keyring **"), ffi.new("uint8_t[]", lib.TNL_FLEET_KEYRING_SIZE)
    plain, key = ffi.new("tnl_keyring_config *"), c_api.buffer(bytes(32))
    name, check = ffi.new("char[]", b"a"), ffi.addressof(lib, "tnl_private_check_voucher")

    def init(config=plain, role=c_api.INITIATOR, size=lib.TNL_KEYRING_SIZE, **fields):
        init.first = c_api.Config(role, **fields)
        return lib.tnl_keyring_init(made, memory, size, config, init.first.pointer, ffi.NULL)

    def with_fleet(*fleet):
        return ffi.new("tnl_keyring_config *", {"fleet": fleet})

    assert {
        init(ffi.NULL),
        init(role=c_api.RESPONDER),
        init(peer_count=0, authorize=True),
        init(link=ffi.NULL),
        init(with_fleet(key, name, ffi.NULL)),
        init(with_fleet(key, ffi.NULL, check)),
        lib.tnl_keyring_init(ffi.NULL, memory, len(memory), plain, init.first.pointer, ffi.NULL),
        lib.tnl_keyring_init(made, ffi.NULL, len(memory), plain, init.first.pointer, ffi.NULL),
    } == {lib.TNL_ERR_ARGUMENT}
    assert init(size=lib.TNL_KEYRING_SIZE - 1) == lib.TNL_ERR_SIZE
    assert init(with_fleet(key, name, check)) == lib.TNL_ERR_SIZE
    storing = ffi.new("tnl_keyring_config *", {"store": lib.keyring_callback})
    assert init(storing) == lib.TNL_OK
    for pair in ((key, ffi.NULL), (ffi.NULL, key)):
        assert lib.tnl_keyring_replace_key(made[0], *pair) == lib.TNL_ERR_ARGUMENT
    config = lib.tnl_keyring_channel_config(made[0])
    assert lib.tnl_channel_size(config) == lib.tnl_channel_size(init.first.pointer)
    assert lib.tnl_channel_size(ffi.new("tnl_config *", config[0])) == 0


def test_a_handover_refuses_what_it_cannot_serve():
    key = c_api.buffer(bytes(256))

    def size(role=c_api.RESPONDER, suite="julia", **fields):
        settings = ffi.new("tnl_handover *", fields) if fields else ffi.NULL
        feature = ffi.new("tnl_feature *", (lib.feature_handover, settings))
        config = c_api.Config(role, suite, features=feature)
        return lib.tnl_channel_size(config.pointer)

    assert size(next_key=key, voucher=key, voucher_size=lib.TNL_PASS_MAX_SIZE)
    assert size(suite="cpace", replace_keys=False)
    assert not any(
        [
            size(),
            size(c_api.INITIATOR, next_key=key),
            size(suite="cpace", replace_keys=True),
            size(next_key=key, voucher_size=1),
            size(voucher=key, voucher_size=1),
            size(next_key=key, voucher=key, voucher_size=lib.TNL_PASS_MAX_SIZE + 1),
        ]
    )
    channel = c_api.Channel(c_api.RESPONDER)
    assert channel.refusal("accept_key", True) == lib.TNL_ERR_STATE
    assert not channel.announced_key()
