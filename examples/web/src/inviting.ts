/** The owner's side of an invitation: from the guest's request to the answer. */
import { base64urlnopad } from "@scure/base";
import { Pass, PublicKey, SecretKey, SignedPass } from "tinlatch";

import { checkCode, showExchange } from "./exchange.js";
import { idOf } from "./orders.js";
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
import { Problem } from "./problems.js";
import { changeDoor, loadDoor, loadDoors } from "./store.js";
import { dayAt, describe, secondsNow, type Times, timesOf } from "./times.js";

const SECONDS_IN_A_WEEK = 7 * 24 * 3600;

export function showAwaiting(): Promise<void> {
  showExchange({
    title: "Invite a guest",
    hint: `Your guest opens ${linkTo({})} and chooses I am a guest. That gives a request, for you to scan or to open as a link.`,
    take: ["request", "The guest's request"],
  });
  return Promise.resolve();
}

function chosenTimes(): Times {
  const boxes = [...element("days").querySelectorAll("input")];
  const isAllDay = input("all-day").checked;
  return timesOf({
    firstDay: input("first-day").value,
    lastDay: input("last-day").value,
    days: boxes.reduce((days, { checked }, index) => days | (Number(checked) << index), 0),
    from: isAllDay ? "00:00" : input("from").value,
    until: isAllDay ? "00:00" : input("until").value,
  });
}

/** The lock need not be near. The pass is stored before it is shown, so that it can be revoked. */
async function invite(holder: PublicKey): Promise<string> {
  const times = chosenTimes();
  const { key, issuer = "" } = await loadDoor(input("which-door").value);
  const [serial = 0] = crypto.getRandomValues(new Uint32Array(1));
  const claims = new Pass({ holder, audience: idOf(PublicKey.parse(key)), serial, ...times });
  const pass = (await claims.sign(SecretKey.parse(issuer))).bytes;
  const guest = plainName(input("guest-name").value, "A guest");
  await changeDoor(key, ({ invitations = [] }) => ({
    invitations: [...invitations, { guest, pass }],
  }));
  await go({ answer: String(serial) }, "replaceState");
  return "The invitation is ready.";
}

function holderIn({ request = "" }: Fields): PublicKey {
  try {
    const holder = PublicKey.parse(request);
    if (holder.type === "julia") return holder;
  } catch {
    // The package's words are for programmers.
  }
  throw damagedLink();
}

export async function showInviting(fields: Fields): Promise<void> {
  checkVersion(fields);
  const holder = holderIn(fields);
  const owned = (await loadDoors()).filter((door) => door.issuer);
  if (!owned.length) {
    throw new Problem(
      "This is a guest's request, and this browser owns no door. In the owner's app, choose Invite a guest and paste the link.",
    );
  }
  const form = element("inviting") as HTMLFormElement;
  form.reset();
  element("which-door").replaceChildren(...owned.map(({ name, key }) => new Option(name, key)));
  element("guest-id").textContent =
    `Anybody can give any name, so see that your guest has this check code: ${checkCode(holder)}.`;
  input("guest-name").value = plainName(fields.name, "");
  input("first-day").value = dayAt(secondsNow());
  input("last-day").value = dayAt(secondsNow() + SECONDS_IN_A_WEEK);
  const showHours = (): void => {
    element("hours").hidden = input("hours").disabled = input("all-day").checked;
  };
  input("all-day").onchange = showHours;
  showHours();
  bind("inviting", () => invite(holder));
  showScreen("inviting");
}

export async function showAnswer({ answer }: Fields): Promise<void> {
  for (const { name, key, relay, invitations = [] } of await loadDoors()) {
    for (const { guest, pass } of invitations) {
      const { claims } = SignedPass.parse(pass);
      if (String(claims.serial) !== answer) continue;
      showExchange({
        title: `Invitation for ${guest}`,
        hint: `${describe(claims)}. Let your guest scan this, or send the link. It works on their phone alone.`,
        // The key comes last: its checksum shows whether a link has been cut short.
        give: linkTo({
          pass: base64urlnopad.encode(pass),
          v: LINK_VERSION,
          name,
          relay,
          lock: key,
        }),
      });
      return;
    }
  }
  throw new Problem("That invitation has ended, or has been revoked.");
}
