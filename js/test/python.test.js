// Live, against the Python package's servers. They echo, but for the words "abort" and "close".
import assert from "node:assert/strict";
import { once } from "node:events";
import { createConnection } from "node:net";
import { Duplex } from "node:stream";
import { test } from "node:test";

import * as tinlatch from "tinlatch";

import { assertEchoes, bytes, keys, pattern, peers, text } from "./support.js";

const { connect, login, pair, PresharedKey, SecretKey } = tinlatch;

for (const [suite, type] of Object.entries(peers.suites)) {
  for (const [link, address] of Object.entries(peers.servers[suite])) {
    test(`${suite} over ${link}`, async () => {
      const psk = suite.includes("psk") ? PresharedKey.parse(peers.psk) : undefined;
      const connection = await connect(address, { ...keys(type), suite, psk });
      assert(connection.peer.equals(keys(type).peer));
      await assertEchoes(connection, pattern(1024));
      connection.refresh();
      await assertEchoes(connection, new Uint8Array());
      await connection.close();
      await connection.waitClosed();
    });
  }
}

test("a server with several keys and suites is reached under one that is not its default", async () => {
  const connection = await connect(peers.several, keys());
  await assertEchoes(connection);
  await connection.close();
});

test("a peer without a key needs a pre-shared one, or the caller's consent", async () => {
  const suite = "Noise_NN_25519_ChaChaPoly_BLAKE2s";
  for (const careless of [{}, { authorize: () => true }, keys("x25519")]) {
    await assert.rejects(connect(peers.anonymous, { suite, ...careless }), tinlatch.ArgumentError);
  }
  const psk = PresharedKey.parse(peers.psk);
  for (const [address, options] of [
    [peers.anonymous, { suite, anonymous: true }],
    [peers.pskOnly, { suite: "Noise_NNpsk0_25519_ChaChaPoly_SHA512", psk }],
  ]) {
    const connection = await connect(address, { ...options, timeout: 100_000 });
    assert.equal(connection.peer, undefined);
    await assertEchoes(connection);
    await connection.close();
  }
});

test("a suite with keys never takes an unchecked peer", async () => {
  const { key } = keys("x25519");
  const psk = PresharedKey.parse(peers.psk);
  const unopened = { link: "stream", open: () => assert.fail("opened") };
  for (const options of [
    { key: keys().key, anonymous: true },
    { key, suite: "Noise_XX_25519_ChaChaPoly_SHA256", anonymous: true },
    { key, suite: "Noise_XXpsk3_25519_ChaChaPoly_SHA256", psk },
  ]) {
    await assert.rejects(connect(unopened, options), tinlatch.ArgumentError);
  }
});

const { ws, tcp } = peers.servers.julia;

test("sends that overlap keep their order, and for await ends at the peer's close", async () => {
  const connection = await connect(ws, { ...keys(), window: 2 });
  const messages = Array.from({ length: 100 }, (_, index) => pattern(index * 10, index));
  const sending = Promise.all([...messages.map((one) => connection.send(one)), connection.end()]);
  const received = [];
  for await (const message of connection) received.push(message);
  assert.deepEqual(received, messages);
  await sending;
  await assert.rejects(connection.recv(), tinlatch.EndError);
  await connection.close();
  assert.equal(connection.outcome(100), "confirmed");
});

test("a refused or aborted call leaves the session as it was", async () => {
  const connection = await connect(ws, { ...keys(), maxMessage: 10 });
  await assert.rejects(connection.send(pattern(11)), tinlatch.SizeError);
  await assert.rejects(connection.send("text"), tinlatch.ArgumentError);
  await assert.rejects(connection.recv({ signal: AbortSignal.timeout(1) }), {
    name: "TimeoutError",
  });
  await assert.rejects(connection.send(pattern(1), { signal: AbortSignal.abort() }), {
    name: "AbortError",
  });
  assert.throws(() => connection.outcome(1), tinlatch.ArgumentError);
  await connection.sendUnconfirmed(bytes("once"));
  assert.equal(text(await connection.recv()), "once");
  await assertEchoes(connection);
  await connection.close();
  await assert.rejects(connection.send(pattern(1)), tinlatch.StateError);
});

test("a link that ends leaves what was not confirmed in doubt", async () => {
  const connection = await connect(ws, keys());
  await assertEchoes(connection);
  await connection.send(bytes("abort"));
  const ticket = await connection.send(bytes("never read"));
  await assert.rejects(connection.drain(), tinlatch.TruncatedError);
  assert.deepEqual(
    [1, ticket].map((one) => connection.outcome(one)),
    ["confirmed", "in_doubt"],
  );
  await assert.rejects(connection.close(), tinlatch.TruncatedError);
});

test("the peer may close first", async () => {
  const connection = await connect(tcp, keys());
  await connection.send(bytes("close"));
  await assert.rejects(connection.recv(), tinlatch.EndError);
  await connection.close();
  await connection.waitClosed();
});

test("authorize decides on a peer that was not given", async () => {
  const { key, peer, timeout } = keys();
  const connection = await connect(ws, {
    key,
    timeout,
    authorize: async (one) => one.equals(peer),
  });
  await assertEchoes(connection);
  await connection.close();
  await assert.rejects(
    connect(ws, { key, timeout, authorize: () => false }),
    tinlatch.RefusedError,
  );
});

test("a stranger, and a wrong peer, fail to authenticate", async () => {
  for (const change of [{ key: SecretKey.generate() }, { peer: SecretKey.generate().publicKey }]) {
    await assert.rejects(
      connect(ws, { ...keys(), retry: 5, ...change }),
      tinlatch.AuthenticationError,
    );
  }
});

test("a port where nothing listens is a LinkError", async () => {
  for (const scheme of ["ws", "tcp"]) {
    const refused = { name: "LinkError", message: /ECONNREFUSED/ };
    await assert.rejects(connect(`${scheme}://${peers.deaf}`, keys()), refused);
  }
});

test("Web Serial, on a stand-in that has a framing error and is opened twice", async () => {
  const { hostname, port: number } = new URL(tcp);
  let socket;
  const port = {
    async open({ baudRate }) {
      assert.equal(baudRate, 9600);
      await once((socket = createConnection(Number(number), hostname)), "connect");
      const { readable, writable } = Duplex.toWeb(socket.on("error", () => {}));
      const pull = (controller) => {
        this.readable = readable;
        controller.error(new Error("FramingError"));
      };
      this.readable = new ReadableStream({ pull }, { highWaterMark: 0 });
      this.writable = writable;
    },
    async close() {
      assert(!this.readable.locked && !this.writable.locked);
      socket.destroy();
      this.closes = (this.closes ?? 0) + 1;
    },
  };
  const transport = tinlatch.webSerial(port, { baudRate: 9600 });
  for (const size of [1, 1024]) {
    const connection = await connect(transport, keys());
    await assertEchoes(connection, pattern(size));
    await connection.close();
  }
  assert.equal(port.closes, 2);
});

for (const [suite, address] of Object.entries(peers.logins)) {
  test(`a ${suite} login, with the password in another normal form`, async () => {
    const steps = [];
    const connection = await login(address, {
      suite,
      password: peers.password.normalize("NFD"),
      timeout: 100_000,
      onProgress: (step) => steps.push(step),
    });
    assert.deepEqual(steps, ["opening", "handshake", "stretching", "proving"]);
    assert.equal(connection.peer, undefined);
    await assertEchoes(connection);
    await connection.close();
  });
}

test("a wrong password, a lock-out, and a peer that takes none", async () => {
  const options = { password: "wrong", timeout: 100_000 };
  await assert.rejects(login(peers.logins.cpace, options), /wrong password/);
  await assert.rejects(login(peers.logins.cpace, options), tinlatch.LockedError);
  await assert.rejects(login(ws, options), tinlatch.NotOfferedError);
});

test("a pairing fails with its pin, and then succeeds", async () => {
  const options = { ...keys(), password: peers.password };
  const full = new Error("the disk is full");
  await assert.rejects(pair(peers.pairing, { ...options, pin: () => Promise.reject(full) }), full);
  const pins = [];
  const device = await pair(peers.pairing, { ...options, pin: (key) => pins.push(`${key}`) });
  assert.deepEqual([`${device}`, ...pins], [`${options.peer}`, `${options.peer}`]);
});
