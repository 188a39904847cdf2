// node stored.js URL FOLDER: the app opens the frozen links and databases of an owner and a guest.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { PublicKey, SecretKey, SignedPass } from "tinlatch";

import { readDatabase, writeDatabase } from "./database.js";
import { Phone } from "./phone.js";

const [url, folder] = process.argv.slice(2);
const sample = (name) => readFileSync(`${folder}/${name}`, "utf8").trim();
const stateIn = (database) => JSON.parse(database).stores.state;
const fieldsOf = (link) => Object.fromEntries(new URLSearchParams(new URL(link).hash.slice(1)));

const [OWNER, GUEST] = ["test-owner.json", "test-guest.json"].map(sample);
const [REQUEST, ANSWER] = ["request.link", "answer.link"].map(
  (name) => url + new URL(sample(name)).hash,
);
const [DOOR, NAME] = ["<b>Front</b> & #door", "<img src=x> Sam"];
const TIMES = "Monday to Friday, 15:00 to 18:00, from 13 May";
const [{ relay, issuer }] = stateIn(OWNER).doors;
const guestsKey = PublicKey.parse(fieldsOf(REQUEST).request);

/** The samples' relay is gone, so a call only notes its address, and fails. */
const withoutRelay = (page) =>
  page.addInitScript(() => {
    globalThis.WebSocket = function (address) {
      globalThis.called = String(address);
      throw new Error("no relay");
    };
  });
const phone = await Phone.start("", url, withoutRelay);
const { page } = phone;
await page.clock.setFixedTime("2030-05-12T12:00+02:00");
const shownLink = async () => fieldsOf(await page.locator("#link").inputValue());

async function assertHasDoor(database) {
  const { publicKey } = SecretKey.parse(stateIn(database).key);
  assert.equal(await page.locator("#door-title").textContent(), DOOR);
  assert(await phone.shows(`This is phone ${Buffer.from(publicKey.raw).toString("hex", 0, 4)}.`));
  assert(await phone.shows(TIMES));
  await phone.choose("Unlock");
  assert.equal(new URL(await page.evaluate(() => called)).origin, relay);
}

// The owner has its door, shows the same invitation again, and signs another with the same key.
await writeDatabase(page, OWNER);
await phone.open(url);
await assertHasDoor(OWNER);
await phone.choose(`Show the invitation for ${NAME}`);
const shown = await shownLink();
for (const field of ["pass", "name", "relay", "lock"]) {
  assert.equal(shown[field], fieldsOf(ANSWER)[field]);
}
await phone.open(REQUEST);
assert.equal(await page.getByLabel("Guest", { exact: true }).inputValue(), NAME);
await phone.choose("Invite");
const signed = SignedPass.parse(Buffer.from((await shownLink()).pass, "base64url"));
assert(signed.claims.holder.equals(guestsKey));
await signed.verify(SecretKey.parse(issuer).publicKey);

// The guest has its door, and once it has forgotten that, gets the same from the answer.
await writeDatabase(page, GUEST);
await phone.open(url);
await assertHasDoor(GUEST);
const { doors } = stateIn(await readDatabase(page));
await phone.choose("Forget this door");
await phone.open(ANSWER);
await phone.choose("Accept");
const accepted = await readDatabase(page);
assert.deepEqual(stateIn(accepted).doors, doors);

// What a later version has written is refused, and nothing changes.
for (const link of [REQUEST, ANSWER]) {
  assert.match(await phone.open(link.replace("&v=1", "&v=999")), /link is from a later version/);
  assert.match(await phone.open(link.replace("&v=1", "")), /damaged or cut short/);
}
assert.match(await phone.open(`${url}#novelty=&v=999`), /link is from a later version/);
assert.equal(await readDatabase(page), accepted);
const later = JSON.stringify({ ...JSON.parse(OWNER), version: 999 });
await writeDatabase(page, later);
assert.match(await phone.open(url), /later version of the app has stored your keys/);
assert.equal(await readDatabase(page), later);
await phone.context.close();
