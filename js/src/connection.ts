import { expectBytes } from "./arguments.js";
import type { Driver } from "./driver.js";
import {
  ArgumentError,
  EndError,
  SessionLostError,
  SizeError,
  StateError,
  TruncatedError,
} from "./errors.js";
import * as C from "./generated/constants.js";
import { type KeyType, PublicKey } from "./keys.js";
import { type Resumption, type WakeOutcome, wakeOutcome } from "./resumption.js";
import { type Abortable, abortable, atMost, Changes } from "./signals.js";
import { check } from "./status.js";

/** What has become of a confirmed message. One in doubt may or may not have been delivered. */
export type Outcome = "pending" | "confirmed" | "in_doubt";

/** @internal */
interface Opening {
  keyType: KeyType;
  maxMessage: number;
  timeout: number;
  /** That of the early data, or 0. */
  lastTicket: number;
  resumption?: Resumption | undefined;
}

// Confirmed messages are bounded by the window. Past this many, unconfirmed ones are dropped.
const MAX_UNREAD = 256;

/**
 * A session with one peer. It never passes to another: if a side restarts, it fails. A message is
 * acknowledged when the application takes it, so a slow reader holds its sender back.
 */
export class Connection implements AsyncIterable<Uint8Array> {
  /** The peer's proven key; undefined after a login, or with an anonymous peer. */
  readonly peer: PublicKey | undefined;
  /** A value that both ends of this session share, and that no other session has. */
  readonly binding: Uint8Array;
  /** The largest message that both sides take. */
  readonly maxMessage: number;
  /** Whether it has opened with a wake, and not with a full handshake. */
  readonly resumed: boolean;
  readonly wakeOutcome: WakeOutcome;

  readonly #driver: Driver;
  readonly #timeout: number;
  readonly #resumption: Resumption | undefined;
  readonly #changes = new Changes();
  readonly #unread: { message: Uint8Array; receipt: number }[] = [];
  readonly #outbox: Changes[] = []; // The sends that wait, each for its turn.
  // Tickets count up from 1, and are confirmed in order.
  #lastTicket: number;
  #lastConfirmed: number;
  // That of early data which went with a wake or a handshake that failed, or 0. The count skips it.
  readonly #lostTicket: number;
  #sentEnd = false;
  #gotEnd = false;
  #hasEnded = false;
  #error: Error | undefined;

  /** @internal */
  constructor(driver: Driver, { keyType, maxMessage, timeout, lastTicket, resumption }: Opening) {
    const { core } = driver;
    const peer = core.call.proven_peer();
    this.peer = peer ? PublicKey.of(keyType, core.take(C.TNL_JS_KEY_SIZE, peer)) : undefined;
    this.binding = core.take(C.TNL_BINDING_SIZE, core.call.binding());
    this.maxMessage = maxMessage;
    this.wakeOutcome = wakeOutcome(core);
    this.resumed = this.wakeOutcome === "resumed";
    this.#driver = driver;
    this.#timeout = timeout;
    this.#resumption = resumption;
    this.#lastTicket = lastTicket;
    this.#lostTicket =
      lastTicket && core.call.outcome(lastTicket) === C.TNL_IN_DOUBT ? lastTicket : 0;
    this.#lastConfirmed = this.#lostTicket;
  }

  /** Queues a confirmed message, waiting for room, and gives its ticket for `outcome`. */
  async send(message: Uint8Array, { signal }: Abortable = {}): Promise<number> {
    const { core } = this.#driver;
    return this.#inTurn(message, signal, (size) => {
      if (check(core.call.send(size)) === C.TNL_AGAIN) return undefined;
      return (this.#lastTicket = core.result(0));
    });
  }

  /** Sends a message that arrives at most once. */
  async sendUnconfirmed(message: Uint8Array, { signal }: Abortable = {}): Promise<void> {
    const { core } = this.#driver;
    await this.#inTurn(message, signal, (size) =>
      check(core.call.send_unconfirmed(size)) === C.TNL_AGAIN ? undefined : 0,
    );
  }

  outcome(ticket: number): Outcome {
    if (!Number.isInteger(ticket) || ticket < 1 || ticket > this.#lastTicket) {
      throw new ArgumentError(`this connection gave no ticket ${ticket}`);
    }
    if (ticket === this.#lostTicket) return "in_doubt";
    if (ticket <= this.#lastConfirmed) return "confirmed";
    return this.#hasEnded ? "in_doubt" : "pending";
  }

  /** Waits until all that was sent is confirmed. Throws if anything is in doubt. */
  async drain({ signal }: Abortable = {}): Promise<void> {
    await this.#awaitConfirmations(signal);
    this.#throwIfLost();
  }

  /** The next message. Throws EndError after the peer's authenticated close. */
  async recv({ signal }: Abortable = {}): Promise<Uint8Array> {
    for (;;) {
      signal?.throwIfAborted();
      const next = this.#unread.shift();
      if (next) {
        if (next.receipt && !this.#hasEnded) {
          this.#driver.core.call.confirm(next.receipt);
          this.#driver.wake();
        }
        return next.message;
      }
      if (this.#gotEnd) throw new EndError("the peer has closed its direction");
      this.#throwIfEnded();
      await this.#changes.next(signal);
    }
  }

  /** Gives each message, and ends at the peer's close. */
  async *[Symbol.asyncIterator](): AsyncIterator<Uint8Array> {
    try {
      for (;;) yield await this.recv();
    } catch (error) {
      if (!(error instanceof EndError)) throw error;
    }
  }

  /** Starts a fresh handshake inside the session. Messages keep flowing. */
  refresh(): void {
    this.#throwIfEnded();
    check(this.#driver.core.call.refresh());
    this.#driver.wake();
  }

  /** Closes our direction, after all messages that were sent. The peer can go on sending. */
  async end({ signal }: Abortable = {}): Promise<void> {
    while (this.#outbox.length) await this.#changes.next(signal);
    if (this.#sentEnd) return;
    this.#throwIfEnded();
    check(this.#driver.core.call.close());
    this.#sentEnd = true;
    this.#driver.wake();
  }

  /** Waits until both sides have closed. Throws if the session ends in any other way. */
  async waitClosed({ signal }: Abortable = {}): Promise<void> {
    while (!this.#hasEnded) await this.#changes.next(signal);
    if (this.#error) throw this.#error;
  }

  /**
   * Closes our direction, waits for what we sent to be confirmed, and lets go of the link. The peer
   * gets `timeout` to close too; what it sends meanwhile stays unconfirmed.
   */
  async close(options: Abortable = {}): Promise<void> {
    try {
      if (!this.#hasEnded) await this.end(options);
      await this.#awaitConfirmations(options.signal);
      await atMost(this.#timeout, this.#awaitPeersClose(options.signal));
      if (this.#resumption) await abortable(this.#resumption.written, options.signal);
      this.#throwIfLost();
    } finally {
      await this.abort();
    }
  }

  /** Drops the session with no authenticated close: the peer sees an error, not an end. */
  async abort(): Promise<void> {
    this.#driver.stop(new SessionLostError("the session was abandoned on this side"));
    await this.#driver.released;
  }

  /** @internal */
  update(): void {
    const { core } = this.#driver;
    while (!this.#gotEnd) {
      const status = core.call.recv();
      this.#gotEnd = status === C.TNL_END;
      if (status !== C.TNL_OK) break;
      const receipt = core.result(1);
      if (receipt || this.#unread.length < MAX_UNREAD) {
        this.#unread.push({ message: core.take(core.result(0)), receipt });
      }
    }
    while (
      this.#lastConfirmed < this.#lastTicket &&
      core.call.outcome(this.#lastConfirmed + 1) === C.TNL_CONFIRMED
    ) {
      this.#lastConfirmed++;
    }
    this.#changes.notify();
  }

  /** @internal */
  ended(error: Error | undefined): void {
    // When nothing is missing but the acknowledgement of our close, a lossy link has eaten it.
    const isWhole = this.#sentEnd && this.#gotEnd && this.#lastConfirmed === this.#lastTicket;
    this.#hasEnded = true;
    this.#error = isWhole && !(error instanceof TruncatedError) ? undefined : error;
    this.#changes.notify();
  }

  async #awaitConfirmations(signal: AbortSignal | undefined): Promise<void> {
    while (this.#outbox.length || this.#lastConfirmed < this.#lastTicket) {
      this.#throwIfEnded();
      await this.#changes.next(signal);
    }
  }

  async #awaitPeersClose(signal: AbortSignal | undefined): Promise<void> {
    // The peer's close cannot come behind a message that nobody takes.
    while (!this.#hasEnded && !this.#unread.some(({ receipt }) => receipt)) {
      await this.#changes.next(signal);
    }
  }

  /** Offers a message until the core has room. Sends that overlap keep the order of their calls. */
  async #inTurn(
    message: Uint8Array,
    signal: AbortSignal | undefined,
    offer: (size: number) => number | undefined,
  ): Promise<number> {
    if (expectBytes("a message", message).length > this.maxMessage) {
      throw new SizeError(
        `the message has ${message.length} bytes, and this session takes ${this.maxMessage}`,
      );
    }
    const copy = new Uint8Array(message);
    const turn = new Changes();
    this.#outbox.push(turn);
    try {
      while (this.#outbox[0] !== turn) await turn.next(signal);
      for (;;) {
        signal?.throwIfAborted();
        this.#throwIfEnded();
        if (this.#sentEnd) throw new StateError("our direction is closed");
        const result = offer(this.#driver.core.put(copy));
        if (result !== undefined) {
          this.#driver.wake();
          return result;
        }
        await this.#changes.next(signal);
      }
    } finally {
      this.#outbox.splice(this.#outbox.indexOf(turn), 1);
      (this.#outbox[0] ?? this.#changes).notify();
    }
  }

  #throwIfLost(): void {
    if (this.#lostTicket) {
      throw new SessionLostError(
        "the first message is in doubt: it went with an attempt that failed",
      );
    }
  }

  #throwIfEnded(): void {
    if (this.#hasEnded) throw this.#error ?? new StateError("the connection is closed");
  }
}
