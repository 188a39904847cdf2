/** The guest's side: asking for an invitation, taking it, and hearing why the lock refuses it. */
import { base64urlnopad } from "@scure/base";
import { type Pass, type PassRefusal, PublicKey, SignedPass } from "tinlatch";

import { checkCode, showExchange, showLink } from "./exchange.js";
import { bind, element, input, showScreen } from "./page.js";
import {
  checkVersion,
  damagedLink,
  type Fields,
  go,
  LINK_VERSION,
  linkTo,
  plainName,
} from "./places.js";
import { Problem, UNKNOWN_PHONE } from "./problems.js";
import { addDoor, loadDoors, ownKey } from "./store.js";
import { describe, describeHours, describeMoment } from "./times.js";

const ASK_AGAIN = "Ask the owner for a new one.";

export async function showRequest(): Promise<void> {
  const { publicKey } = await ownKey();
  const link = (): string =>
    linkTo({ request: String(publicKey), name: input("own-name").value, v: LINK_VERSION });
  input("own-name").oninput = () => showLink(link());
  showExchange({
    title: "Ask for an invitation",
    hint: `Let the door's owner scan this, or send them the link. It holds no secret. They will see this check code: ${checkCode(publicKey)}.`,
    give: link(),
    take: ["pass", "The owner's answer"],
    asksName: true,
  });
}

function read({ pass = "", lock = "", relay }: Fields): [SignedPass, PublicKey] {
  try {
    if (relay !== undefined && !/^wss?:$/.test(new URL(relay).protocol)) throw damagedLink();
    const key = PublicKey.parse(lock);
    if (key.type !== "julia") throw damagedLink();
    return [SignedPass.parse(base64urlnopad.decode(pass)), key];
  } catch {
    throw damagedLink();
  }
}

/** Anybody can write such a link. So nothing is stored or called until the person accepts it. */
export async function showOffer(fields: Fields): Promise<void> {
  checkVersion(fields);
  const [pass, key] = read(fields);
  const { relay } = fields;
  if (!pass.claims.holder.equals((await ownKey()).publicKey)) {
    throw new Problem(
      "This invitation is for another phone or browser. Paste its link into the app that made the request, or ask again from this one.",
    );
  }
  const known = (await loadDoors()).find((door) => door.key === String(key));
  if (known && !known.pass) {
    throw new Problem(
      `This phone is paired with that door, as ${known.name}. To be its guest, forget it first.`,
    );
  }
  const name = plainName(fields.name, "A door");
  element("offer-door").textContent = name;
  element("offer-times").textContent = describe(pass.claims);
  element("offer-notes").textContent =
    `It is reached ${relay ? `through ${new URL(relay).host}` : "by Bluetooth"}.` +
    (known ? ` This replaces your invitation to ${known.name}.` : "");
  bind("accept", async () => {
    await addDoor({ name, key: String(key), relay, pass: pass.bytes });
    await go({}, "replaceState");
    return "The invitation is saved on this phone.";
  });
  showScreen("offer");
}

export function refusal(reason: PassRefusal, pass: Pass | undefined): Problem {
  if (!pass) return new Problem(UNKNOWN_PHONE);
  const { notBefore = 0, expires = 0, hours } = pass;
  const words: Partial<Record<PassRefusal, string>> = {
    early: `Your invitation has not begun. Come back on ${describeMoment(notBefore)}.`,
    hours: hours && `This is outside your hours. You may come ${describeHours(hours, pass)}.`,
    expired: `Your invitation ended on ${describeMoment(expires)}. ${ASK_AGAIN}`,
    revoked: "The owner has revoked your invitation. If that is a mistake, ask for a new one.",
    issuer: `The lock no longer takes this invitation: its owner has revoked them all, or has reset it. ${ASK_AGAIN}`,
    clock:
      "The lock has lost the time, as after a power cut. Ask its owner to choose Check the bolt, which sets it.",
  };
  return new Problem(words[reason] ?? `The lock does not take this invitation. ${ASK_AGAIN}`);
}
