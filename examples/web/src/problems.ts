/** For each failure: what has happened, and what to do next. */
import * as tinlatch from "tinlatch";

/** A failure whose message is written for the person. */
export class Problem extends Error {}

export const UNKNOWN_PHONE =
  "The lock does not know this phone, or is another lock. If the phone was removed or the lock reset, forget the door and add it again.";
export const UPDATE = "To update this one, go online and reload it twice.";
const LOST = "The link to the lock was lost. Move closer, and try again.";

const ADVICE: [typeof tinlatch.TinlatchError, string][] = [
  [tinlatch.PasswordError, "A setup code has twelve digits. Check it against the label."],
  [tinlatch.AddressError, "A relay's address looks like wss://relay.example. Check it."],
  [tinlatch.AuthenticationError, UNKNOWN_PHONE],
  [tinlatch.BackoffError, "The lock is pausing after wrong codes. Wait a little, and try again."],
  [
    tinlatch.LockedError,
    "The lock has had too many wrong codes. Ask its owner to choose Add a phone, or reset the lock.",
  ],
  [
    tinlatch.NotOfferedError,
    "The lock is not pairing. Ask its owner to choose Add a phone, then pair within two minutes.",
  ],
  [
    tinlatch.UnconfirmedPairingError,
    "The lock did not confirm the pairing. Choose Check the bolt; if that fails, forget the door and pair again.",
  ],
  [
    tinlatch.UnusableKeyError,
    "This browser cannot sign an invitation. Update it, and open the app over HTTPS.",
  ],
  [tinlatch.BusyError, "The lock is busy with other phones. Try again in a moment."],
  [
    tinlatch.StretchingError,
    "This phone could not work out the code. Close other apps, and try again.",
  ],
  [
    tinlatch.LinkError,
    "The lock cannot be reached. Check that it is near, or that its relay is running, and try again.",
  ],
  [tinlatch.PeerTimeoutError, "The lock does not answer. Move closer, and try again."],
  [tinlatch.TruncatedError, LOST],
  [tinlatch.SessionLostError, LOST],
  [tinlatch.EndError, LOST],
];

export function advice(error: unknown): string {
  if (error instanceof Problem) return error.message;
  const known = ADVICE.find(([kind]) => error instanceof kind);
  return known?.[1] ?? `Something went wrong (${String(error)}). Try again.`;
}
