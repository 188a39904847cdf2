"""Batches of devices, setup codes, and what `provision` warns of."""

import base64
import csv
import html
import io
import os
import re
import secrets
import signal
import stat
import struct
import zlib

import pytest
import tinlatch
import zxingcpp
from argon2 import exceptions, low_level
from click.testing import CliRunner
from PIL import Image
from tinlatch import Password, PasswordRecord, Peers, SecretKey, provision_devices, read_devices
from tinlatch._cli import main

from tests.support.key_files import SAVED_AS
from tests.support.programs import Background, patched, run, wait_for

HUB = SecretKey(bytes(range(32))).public_key
CHEAP = {"memory_kib": 19 * 1024, "passes": 2}
CLEAN = 'name,room,serial\nfront door,"Hall, east",007\n玄関,Küche,\n'
DEVICES = [
    {"name": "front door", "room": "Hall, east", "serial": "007"},
    {"name": "玄関", "room": "Küche", "serial": ""},
]
EXPORTS = {
    "semicolons": "name;room;serial\nfront door;Hall, east;007\n玄関;Küche;\n",
    "tabs": "name\troom\tserial\nfront door\tHall, east\t007\n玄関\tKüche\n",
    "sep": "sep=;\nname;room;serial\nfront door;Hall, east;007\n玄関;Küche;\n",
    "titles and gaps": "Order 7; locks,,\n,,\n" + CLEAN.replace("\n", ",,\n,,\n"),
    "typed": ' Name , room, serial\nfront  door , "Hall, east", 007\n玄関,Küche',
    "order": 'serial,room,NAME\n"=""007""","Hall, east",front door\n,Küche,玄関\n',
    "markdown": "| name | room | serial |\n|:---|---|--:|\n| front door | Hall, east | 007 |\n"
    "| 玄関 | Küche | |\n",
    "fenced": f"```csv\n{CLEAN}```\n",
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def manifest(folder, **dialect):
    with open(folder / "manifest.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect) if dialect else csv.DictReader(file))


@pytest.mark.parametrize("form", sorted(SAVED_AS.keys() - {"echo's quotes", "spaces"}))
def test_a_list_is_read_in_any_encoding(tmp_path, form):
    (tmp_path / "list").write_bytes(SAVED_AS[form](CLEAN))
    assert read_devices("list") == DEVICES


@pytest.mark.parametrize("form", EXPORTS)
def test_a_list_is_read_as_spreadsheets_export_it(tmp_path, form):
    (tmp_path / "list").write_text(EXPORTS[form], "utf-8")
    assert read_devices("list") == DEVICES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('name,n\né,"two\nlines"\n\ne\u0301,2\n', 'row 4: duplicate name: "é" is in row 2 too'),
        ("name,n\na,1\n ,2\n", "row 3: the name is empty"),
        ("name\nFlat #12\n", 'row 2: .*start with "#"'),
        ("name\nHall, east\n", "row 2: .*more cells than headings"),
        ('name,n\na,"1\nb,2\n', "row 2: .*quotes do not match"),
        ("name,n\na,K\udcfcche\n", "row 2: .*CSV UTF-8"),
        ("name\n1.23457E+11\n", "row 2: .*rounded"),
        ("name,n\na,1\nTotal,1\n", "row 3: .*totals"),
        ("name\n1.23457e+11\n", "row 2: .*rounded"),
        ("name,n\na,1\nTotal: 1,\n", "row 3: .*totals"),
        (" name | n\n-----+---\n a | 1\n(1 row)\n", "row 4: .*totals"),
        ("Name,Spring batch\n\nserial,name\n001,a\n", "row 3: the headings are repeated"),
        ("name\na\nName\nb\n", "row 3: the headings are repeated"),
        ("name,Name\na,b\n", "row 1: two columns"),
        ("name,setup_code\na,1\n", 'own column "setup_code"'),
        ("device,room\na,b\n", 'no column has the heading "name"'),
        ("name\n", "no devices"),
        ("PK\x03\x04", "plain text or CSV"),
    ],
    ids=range(18),
)
def test_a_bad_list_is_refused_with_its_row(tmp_path, text, cause):
    (tmp_path / "list").write_bytes(text.encode(errors="surrogateescape"))
    result = invoke("provision", "--from", "list", "-o", "out")
    assert result.exit_code == 1
    assert re.match(f"tinlatch: list: .*{cause}", result.stderr), result.stderr
    assert os.listdir() == ["list"]


@pytest.mark.parametrize("form", ["c", "binary"])
def test_a_list_becomes_files_peers_and_a_manifest(tmp_path, form):
    (tmp_path / "list").write_text(CLEAN, "utf-8")
    (tmp_path / "hub.pub").write_text(f"{HUB}\n")
    made = invoke("provision", "--from", "list", "-o", "out", "--peer", "hub.pub", "--format", form)
    assert (made.exit_code, "warning" in made.stderr) == (0, False)
    peers, rows = Peers.load("out/peers.txt"), manifest(tmp_path / "out")
    assert len(set(peers.values())) == 2
    for device, row in zip(DEVICES, rows, strict=True):
        path, key = tmp_path / "out" / row.pop("file"), str(peers[device["name"]])
        assert row == {**device, "public_key": key, "manifest_version": "1"}
        assert invoke("pubkey", path).stdout == f"{key}\n"
        assert (HUB.raw if form == "binary" else str(HUB).encode()) in path.read_bytes()
        with pytest.raises(tinlatch.KeyFormatError, match="a provisioned device"):
            SecretKey.load(path)


def test_a_batch_that_no_peers_file_could_hold_is_refused_before_any_work():
    with pytest.raises(tinlatch.FileError, match="would pass the limit"):
        provision_devices("out", map(str, range(36_000)), type="mlkem768", progress=pytest.fail)
    assert os.listdir() == []


def test_pubkey_checks_a_binary_record(tmp_path):
    key = provision_devices(".", ["a"], {"hub": HUB}, format="binary", tables=True)["a"]
    whole = (tmp_path / "a.bin").read_bytes()
    for data, said in [
        (whole + b"\xff" * 99, str(key)),
        (whole[:20], "cut short"),
        (whole[:70] + bytes([whole[70] ^ 1]) + whole[71:], "damaged"),
        (whole[:4] + b"\3" + whole[5:], "version 3; upgrade"),
    ]:
        (tmp_path / "page").write_bytes(data)
        assert said in invoke("pubkey", "page").output


def test_any_name_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    names = ["../up", "a/b", "a b", "A_B", "a_b-2", "..", "NUL", "-rf", "🔒" * 128, "🔒" * 127]
    provision_devices("out", names)
    files = [row["file"] for row in manifest(tmp_path / "out")]
    assert files[:8] == [
        "_up.h",
        "a_b.h",
        "a_b-2.h",
        "A_B-3.h",
        "a_b-2-2.h",
        "_.h",
        "_NUL.h",
        "rf.h",
    ]
    assert (os.listdir(), len(os.listdir("out"))) == (["out"], len(names) + 2)


def test_no_cell_of_the_manifest_is_a_formula(tmp_path):
    cells = ["=1+1", "+1+1", "-1+1", "@A1", " =1", "\t=1", "x;=1", 'x;"=1', "x\n=1", "\uff1d1"]
    rows = [{"name": f"={n}", "=A1": cell, "depth": "-1.5"} for n, cell in enumerate(cells)]
    provision_devices("out", rows)
    for separator in ",;\t":
        seen = [cell for row in manifest(tmp_path / "out", delimiter=separator) for cell in row]
        assert {cell for cell in seen if re.match(r"\s*[-=+@\uff1d]", cell)} <= {"-1.5"}
    kept = [(row["'=A1"].replace("'", ""), row["depth"]) for row in manifest(tmp_path / "out")]
    assert kept == [(cell, "-1.5") for cell in cells]


def test_each_device_has_its_own_code_record_and_label(tmp_path, monkeypatch):
    draws = iter([42, 42, 992980768804])
    monkeypatch.setattr(secrets, "randbelow", lambda _: next(draws))
    names, out = ["<script>&", "玄関"], tmp_path / "out"
    provision_devices(out, names, {"hub": HUB}, format="binary", setup_codes=True, **CHEAP)
    rows = manifest(out)
    assert [row["setup_code"] for row in rows] == ["0000-0000-0042", "9929-8076-8804"]
    sheet = (out / "labels.html").read_text("utf-8")
    labels = re.findall(r'base64,(.*?)".*?<bdi>([^<]*)</bdi><code>(.*?)<', sheet)
    for row, (image, name, printed) in zip(rows, labels, strict=True):
        (scanned,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(base64.b64decode(image))))
        assert (html.unescape(name), printed) == (row["name"], row["setup_code"])
        assert scanned.text == printed.replace("-", "")

        data = (out / row["file"]).read_bytes()
        assert data[:36] == struct.pack("<4sI16s4HI", b"TNLP", 2, b"julia", 32, 32, 32, 0, 1)
        assert data[218:] == struct.pack("<I", zlib.crc32(data[:218]))
        record = PasswordRecord(data[164:218])
        assert Password(scanned.text).stretch(record.stretching) == data[186:218]
        assert invoke("pubkey", out / row["file"]).stdout.strip() == row["public_key"]
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in out.iterdir()}
    assert {name for name, mode in modes.items() if mode != 0o600} == {"peers.txt"}


@pytest.mark.parametrize(
    "typed",
    [
        "0929 8076 8804",
        " 0929-8076-8804\n",
        "0929\xa08076\u202f8804",
        "0929\u20138076\u20118804",
        "\uff10\uff19\uff12\uff1980768804",
    ],
)
def test_a_setup_code_is_read_as_people_type_it(typed):
    assert Password.parse_setup_code(typed)._utf8 == b"092980768804"
    with pytest.raises(tinlatch.PasswordError, match="12 digits"):
        Password.parse_setup_code(typed.replace("8804", "88O4"))


def test_a_password_stays_exact_and_its_error_points_to_the_flag(tmp_path):
    PasswordRecord.make(Password("992980768804"), **CHEAP).save("record")
    (tmp_path / "typed").write_text("9929 8076 8804\n")
    with Background(
        tmp_path, "listen", "tcp://127.0.0.1:0", "--record", "record", "--echo"
    ) as lock:
        call = ("connect", lock.says(r"listening on (\S+)\n")[1], "--password-file", "typed")
        assert re.search("wrong password.*--code", run(*call).said)
        assert run(*call, "--code", input=b"hello").stdout == b"hello"


def test_a_new_code_and_a_given_one_do_not_go_together(tmp_path):
    result = invoke("provision", "-o", "r", "--format", "record", "--setup-code", "code", "--code")
    assert "--setup-code makes a new one" in result.output
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])


def test_no_memory_for_argon2id_is_named_and_leaves_nothing(monkeypatch):
    def exhausted(*_):
        raise exceptions.HashingError("Memory allocation error")

    monkeypatch.setattr(low_level, "hash_secret_raw", exhausted)
    for options in (("--setup-code", "code"), ("--count", 9, "--setup-codes")):
        result = invoke("provision", "-o", "out", *options)
        assert (result.exit_code, os.listdir()) == (1, [])
        assert "not enough memory: Argon2id needs 64 MiB" in result.stderr


def test_a_clash_at_the_very_end_undoes_the_batch():
    def enrol_another(done):
        if done == 2:
            tinlatch.add_peer("fleet", "b", HUB)

    with pytest.raises(tinlatch.DuplicatePeerError):
        provision_devices("out", ["a", "b"], enroll="fleet", progress=enrol_another)
    assert (os.listdir(), Peers.load("fleet")) == (["fleet"], {"b": HUB})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_nothing(tmp_path, number):
    heeding = patched(f"import signal; signal.signal({number:d}, signal.SIG_DFL)")
    arguments = ("provision", "--count", 20_000, "-o", "out")
    with Background(tmp_path, *arguments, program=heeding) as batch:
        wait_for((tmp_path / "out" / "device-000002.h").exists)
        batch.process.send_signal(number)
        assert batch.exit_code() == 128 + number
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "warning"),
    [
        ("-o out --count 2", "no peer is pinned"),
        ("-o x.hex --peer {hub}", "x.hex is a C header"),
        ("-o x.h --peer {hub} --peer {other}", "2 peers are pinned"),
        ("-o x.h --peer {hub}", None),
    ],
)
def test_files_that_may_not_work_draw_a_warning(arguments, warning):
    filled = arguments.format(hub=HUB, other=SecretKey.generate().public_key)
    result = invoke("provision", *filled.split())
    assert result.exit_code == 0
    found = [text[: len(warning or "")] for text in re.findall("warning: (.*)", result.stderr)]
    assert found == [warning] * bool(warning)
