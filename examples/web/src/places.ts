/**
 * Each screen has an address, so that the phone's Back works and a link can lead to it. All of that
 * is in the fragment, which no server sees.
 */
import { Problem, UPDATE } from "./problems.js";

/** The first names the screen. With none, it is the first screen. */
export type Fields = Record<string, string | undefined>;

type Screens = Record<string, (fields: Fields) => Promise<void>>;

/** The field `v` of a link that goes to another phone. */
export const LINK_VERSION = "1";

const MAX_LINK = 2000;
const MAX_NAME = 60;
const UNSEEN = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

let screens: Screens;

export function setScreens(all: Screens): void {
  screens = all;
}

export function linkTo(fields: Fields): string {
  const given = Object.entries(fields).filter(
    (field): field is [string, string] => field[1] !== undefined,
  );
  const fragment = given.length ? `#${new URLSearchParams(given).toString()}` : "";
  return location.origin + location.pathname + fragment;
}

export function damagedLink(): Problem {
  return new Problem("This link is damaged or cut short. Ask for it again.");
}

export function checkVersion({ v: version = "" }: Fields): void {
  if (version === LINK_VERSION) return;
  if (!/^\d+$/.test(version)) throw damagedLink();
  throw new Problem(`This link is from a later version of the app. ${UPDATE}`);
}

/** It may stand in a message, between quotes or before a full stop. */
export function fieldsIn(text: string): Fields {
  const [, fragment = ""] = /#(\w+=[^\s"'<>)\]\u201d]*)/.exec(text.slice(0, MAX_LINK)) ?? [];
  return Object.fromEntries(new URLSearchParams(fragment.replace(/[.,;!]+$/, "")));
}

/** A name as it is shown: short, and with nothing that hides or turns the text around it. */
export function plainName(name: string | undefined, otherwise: string): string {
  return (name ?? "").replace(UNSEEN, " ").trim().slice(0, MAX_NAME) || otherwise;
}

/** If the screen that the address names cannot be shown, it shows the first one, and throws. */
export async function showPlace(): Promise<undefined> {
  const fields = fieldsIn(location.hash);
  const name = Object.keys(fields)[0] ?? "";
  try {
    if (fields.v !== undefined) checkVersion(fields); // A later version may have other screens.
    if (!Object.hasOwn(screens, name)) throw damagedLink();
    await screens[name]?.(fields);
  } catch (error) {
    if (name) await go({}, "replaceState");
    throw error;
  }
}

export function go(
  fields: Fields,
  how: "pushState" | "replaceState" = "pushState",
): Promise<undefined> {
  history[how](null, "", linkTo(fields));
  return showPlace();
}
