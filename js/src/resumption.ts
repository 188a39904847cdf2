/** Between the core's resumption and the application's store. */
import { expectBytes } from "./arguments.js";
import type { Core } from "./core.js";
import type { Answer } from "./driver.js";
import { ArgumentError } from "./errors.js";
import * as C from "./generated/constants.js";

/** Keeps 64 bytes for one peer. They are as secret as a key. */
export interface ResumptionStore {
  /** What was stored last, if anything. */
  load(): Uint8Array | null | undefined | Promise<Uint8Array | null | undefined>;
  /** Must make these durable in place of the last, or throw. No wake leaves before it has. */
  store(resumption: Uint8Array): unknown;
}

/** What became of a wake. Those after `resumed` have led to a full handshake. */
export type WakeOutcome =
  "none" | "resumed" | "damaged" | "foreign" | "unstored" | "refused" | "silence";

const WAKES: Record<number, WakeOutcome> = {
  [C.TNL_WAKE_RESUMED]: "resumed",
  [C.TNL_WAKE_DAMAGED]: "damaged",
  [C.TNL_WAKE_FOREIGN]: "foreign",
  [C.TNL_WAKE_UNSTORED]: "unstored",
  [C.TNL_WAKE_REFUSED]: "refused",
  [C.TNL_WAKE_SILENCE]: "silence",
};

/** Of an open session. */
export function wakeOutcome(core: Core): WakeOutcome {
  return WAKES[core.call.wake_outcome()] ?? "none";
}

function offered(core: Core): Uint8Array | undefined {
  const address = core.call.resumption();
  return address ? core.take(C.TNL_RESUMPTION_SIZE, address) : undefined;
}

export class Resumption {
  /** Settles once the store has finished its latest write, well or badly. */
  written: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly keeper: ResumptionStore,
    private readonly stored: Uint8Array,
  ) {}

  static async load(keeper: ResumptionStore): Promise<Resumption> {
    if (typeof keeper.load !== "function" || typeof keeper.store !== "function") {
      throw new ArgumentError("resume must be an object with the functions load and store");
    }
    const loaded = expectBytes("what load gives", (await keeper.load()) ?? new Uint8Array());
    // The core takes zeros for none, and finds that ones are damaged.
    const stored = new Uint8Array(C.TNL_RESUMPTION_SIZE).fill(loaded.length ? 0xff : 0);
    if (loaded.length === stored.length) stored.set(loaded);
    return new Resumption(keeper, stored);
  }

  /** Starts the channel. */
  wake(core: Core): number {
    core.put(this.stored);
    this.stored.fill(0);
    return core.call.wake();
  }

  readonly answer: Answer = async (core) => {
    const asked = offered(core) ?? new Uint8Array();
    const writing = (async () => await this.keeper.store(asked.slice()))().then(
      () => true,
      () => false,
    );
    this.written = writing;
    const isStored = await writing;
    return () => {
      // A slow store is given up, and by now the core may offer other bytes.
      const difference = offered(core)?.reduce(
        (sum, byte, index) => sum | (byte ^ (asked[index] ?? 0)),
        0,
      );
      if (difference === 0) core.call.resumption_stored(isStored);
      asked.fill(0);
    };
  };
}
