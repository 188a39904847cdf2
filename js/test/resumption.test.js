// Resumption, against the Python package's servers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as later } from "node:timers/promises";

import * as tinlatch from "tinlatch";

import { assertEchoes, bytes, keys, peers, text } from "./support.js";

const { connect } = tinlatch;
const { ws } = peers.servers.julia;

function newStore() {
  return {
    load() {
      return this.kept;
    },
    async store(resumption) {
      await later(5);
      this.kept = resumption;
    },
  };
}

async function call(address, options) {
  const connection = await connect(address, { ...keys(), ...options });
  await assertEchoes(connection);
  await connection.close();
  assert.equal(connection.resumed, connection.wakeOutcome === "resumed");
  return connection.wakeOutcome;
}

for (const [suite, addresses] of Object.entries(peers.servers)) {
  for (const [link, address] of Object.entries(addresses)) {
    test(`${suite} resumes over ${link}, each time with other bytes`, async () => {
      const resume = newStore();
      const options = { ...keys(suite.startsWith("julia") ? "julia" : "x25519"), suite, resume };
      const seen = new Set();
      for (const outcome of ["none", "resumed", "resumed"]) {
        assert.equal(await call(address, options), outcome);
        seen.add(`${resume.kept}`);
      }
      assert.equal(seen.size, 3);
    });
  }
}

test("a session that only closes leaves a resumption too", async () => {
  const resume = newStore();
  await (await connect(ws, { ...keys(), resume })).close();
  assert.equal(await call(ws, { resume }), "resumed");
});

test("bytes that are of no use lead to a full handshake, which brings good ones", async () => {
  const resume = newStore();
  await call(ws, { resume });
  const spent = resume.kept;
  await call(ws, { resume });
  for (const [kept, outcome] of [
    [spent, "refused"],
    [spent.with(20, spent[20] ^ 1), "damaged"],
    [spent.subarray(1), "damaged"],
    [new Uint8Array(), "none"],
  ]) {
    resume.kept = kept;
    assert.equal(await call(ws, { resume }), outcome);
    assert.equal(await call(ws, { resume }), "resumed");
  }
  assert.equal(
    await call(peers.servers["julia-mlkem768"].ws, { resume, suite: "julia-mlkem768" }),
    "foreign",
  );
});

test("nothing is sent before the next bytes are stored", async () => {
  const resume = newStore();
  await call(ws, { resume });
  const [before, giveUp] = [resume.kept, new AbortController()];
  const write = () => giveUp.abort(resume.kept === before ? "too soon" : "stored");
  const watched = { link: "stream", open: async () => ({ write, close() {} }) };
  await assert.rejects(
    connect(watched, { ...keys(), resume, signal: giveUp.signal }),
    (why) => why === "stored",
  );

  resume.store = () => assert.fail("the disk is full");
  assert.equal(await call(ws, { resume }), "unstored");
});

test("a first message travels in the wake, and is in doubt if that is refused", async () => {
  const resume = newStore();
  await call(ws, { resume });
  const [spent, options] = [resume.kept, { ...keys(), resume, earlyData: bytes("early") }];
  const woken = await connect(ws, options);
  assert.equal(text(await woken.recv()), "early");
  await woken.close();
  assert.deepEqual([woken.resumed, woken.outcome(1)], [true, "confirmed"]);

  resume.kept = spent;
  const refused = await connect(ws, options);
  await assertEchoes(refused);
  await assert.rejects(refused.drain(), /first message is in doubt/);
  await assert.rejects(refused.close(), tinlatch.SessionLostError);
  await refused.waitClosed();
  assert.deepEqual([refused.outcome(1), refused.outcome(2)], ["in_doubt", "confirmed"]);
});

test("mistakes with resume are named", async () => {
  const { key } = keys();
  for (const [options, message] of [
    [{ ...keys(), resume: "file" }, /load and store/],
    [{ ...keys(), resume: { ...newStore(), kept: "text" } }, /Uint8Array/],
    [{ key, authorize: () => true, resume: newStore() }, /needs our key and the peer's/],
  ]) {
    await assert.rejects(connect(ws, options), { name: "ArgumentError", message });
  }
});
