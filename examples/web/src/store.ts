/** What the phone keeps, in IndexedDB, which can promise that a write is on the disk. */
import { SecretKey } from "tinlatch";

import { Problem, UPDATE } from "./problems.js";

export interface Invitation {
  guest: string;
  pass: Uint8Array;
}

/** Keys are tokens. */
export interface Door {
  name: string;
  key: string;
  /** Without one, it is reached by Bluetooth. */
  relay: string | undefined;
  /** A guest's. A phone that has paired has none. */
  pass?: Uint8Array;
  /** The owner's: the secret key that signs this door's passes, and those that it has signed. */
  issuer?: string;
  invitations?: Invitation[];
}

/** Raise it with any change to what is stored, so that an older app leaves that alone. */
const VERSION = 1;
const STORE = "state";

function unusable(): Problem {
  return new Problem(
    "This browser will not store the keys. Allow this site to keep data, and leave private browsing.",
  );
}

function tooNew(): Problem {
  return new Problem(
    `A later version of the app has stored your keys, and they are safe. ${UPDATE}`,
  );
}

/** Changes one value in one transaction, so that two tabs agree. Gives it once it is committed. */
function update<Value>(name: string, change: (stored: Value | undefined) => Value): Promise<Value> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("latch", VERSION);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = () => reject(opening.error?.name === "VersionError" ? tooNew() : unusable());
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, "readwrite", { durability: "strict" });
      const reading = transaction.objectStore(STORE).get(name);
      reading.onsuccess = () => {
        const value = change(reading.result as Value | undefined);
        if (value !== reading.result) transaction.objectStore(STORE).put(value, name);
        transaction.oncomplete = () => resolve(value);
      };
      transaction.onabort = () => reject(unusable());
      opening.result.close();
    };
  });
}

/** It is made at the first start. */
export async function ownKey(): Promise<SecretKey> {
  return SecretKey.parse(
    await update<string>("key", (key) => key ?? SecretKey.generate().export()),
  );
}

function updateDoors(change: (doors: Door[]) => Door[]): Promise<Door[]> {
  return update<Door[]>("doors", (doors) => change(doors ?? []));
}

/** The one that was used last comes first. */
export function loadDoors(): Promise<Door[]> {
  return updateDoors((doors) => doors);
}

function among(doors: Door[], key: string): Door {
  const door = doors.find((one) => one.key === key);
  if (!door) throw new Problem("This door has been forgotten. Reload the page.");
  return door;
}

export async function loadDoor(key: string): Promise<Door> {
  return among(await loadDoors(), key);
}

/** It takes the place of any with the same key. */
export async function addDoor(door: Door): Promise<void> {
  await updateDoors((doors) => [door, ...doors.filter(({ key }) => key !== door.key)]);
  // Or a phone that is short of space may evict the keys. Pages without TLS cannot ask.
  if (isSecureContext) void navigator.storage.persist();
}

/** It also becomes the first. */
export async function changeDoor(
  key: string,
  change: (door: Door) => Partial<Door>,
): Promise<Door> {
  const changed = await updateDoors((doors) => [
    ...doors.filter((door) => door.key === key).map((door) => ({ ...door, ...change(door) })),
    ...doors.filter((door) => door.key !== key),
  ]);
  return among(changed, key);
}

export async function forgetDoor(key: string): Promise<void> {
  await updateDoors((doors) => doors.filter((door) => door.key !== key));
}
