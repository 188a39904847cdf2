/** Passes, in the profile of docs/keys/passes.md. The core encodes and checks; Web Crypto signs. */
import { expectBytes, expectRange } from "./arguments.js";
import { Core } from "./core.js";
import { ArgumentError, KeyTypeError, PassError } from "./errors.js";
import * as C from "./generated/constants.js";
import { expectType, PublicKey, SecretKey } from "./keys.js";

/** One stretch of time that begins on each of some days of the week. */
export interface Hours {
  /** Bit 0 is Monday. */
  readonly days: number;
  /** Minutes after midnight. */
  readonly start: number;
  readonly minutes: number;
  /** Minutes east of UTC. */
  readonly offset: number;
}

/** Times are in seconds since 1970, as in the pass itself. */
export interface Claims {
  readonly holder: PublicKey;
  /** The name of a lock or a group. */
  readonly audience: string;
  /** By which it is revoked. */
  readonly serial: number;
  readonly notBefore?: number | undefined;
  /** The first moment at which it is void. */
  readonly expires?: number | undefined;
  readonly hours?: Hours | undefined;
  /** 32 bits that the application defines. */
  readonly rights?: number | undefined;
}

const MAX_NUMBER = 2 ** 32 - 1;
const ALL_DAYS = 0x7f;
const MINUTES_IN_A_DAY = 24 * 60;
const MAX_OFFSET = 14 * 60;
// Controls, overrides of direction, and halves of a surrogate pair.
const UNFIT = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/u;

function checkAudience(audience: unknown): void {
  const isFit = typeof audience === "string" && audience !== "" && !UNFIT.test(audience);
  if (!isFit || new TextEncoder().encode(audience).length > C.TNL_PASS_MAX_AUDIENCE) {
    throw new ArgumentError(
      `the name of a lock or group has 1 to ${C.TNL_PASS_MAX_AUDIENCE} bytes of UTF-8, ` +
        "and no control characters",
    );
  }
}

function checkedHours({ days, start, minutes, offset }: Hours): Hours {
  return Object.freeze({
    days: expectRange("the set of days", days, 1, ALL_DAYS),
    start: expectRange("the first minute", start, 0, MINUTES_IN_A_DAY - 1),
    minutes: expectRange("the number of minutes", minutes, 1, MINUTES_IN_A_DAY),
    offset: expectRange("the offset in minutes", offset, -MAX_OFFSET, MAX_OFFSET),
  });
}

function checkedTime(name: string, seconds: number | undefined): number | undefined {
  if (seconds === undefined) return undefined;
  return expectRange(`${name}, in seconds since 1970,`, seconds, 1, MAX_NUMBER);
}

/** What a pass says. */
export class Pass implements Claims {
  readonly holder: PublicKey;
  readonly audience: string;
  readonly serial: number;
  readonly notBefore: number | undefined;
  readonly expires: number | undefined;
  readonly hours: Hours | undefined;
  readonly rights: number;

  constructor({ holder, audience, serial, notBefore, expires, hours, rights = 0 }: Claims) {
    if (!(holder instanceof PublicKey)) throw new ArgumentError("holder must be a PublicKey");
    if (holder.type === "ed25519") {
      throw new KeyTypeError("a holder's key has type julia or x25519, not ed25519");
    }
    checkAudience(audience);
    this.holder = holder;
    this.audience = audience;
    this.serial = expectRange("the serial", serial, 0, MAX_NUMBER);
    this.notBefore = checkedTime("notBefore", notBefore);
    this.expires = checkedTime("expires", expires);
    this.hours = hours && checkedHours(hours);
    this.rights = expectRange("the rights", rights, 0, MAX_NUMBER);
    if ((expires ?? Infinity) <= (notBefore ?? 0)) {
      throw new ArgumentError("the pass would end before it begins");
    }
    Object.freeze(this);
  }

  async sign(issuer: SecretKey): Promise<SignedPass> {
    if (!(issuer instanceof SecretKey)) throw new ArgumentError("issuer must be a SecretKey");
    expectType(issuer, "ed25519", "an issuer");
    const signature = await issuer.sign(this.#write(issuer.publicKey));
    return SignedPass.parse(this.#write(issuer.publicKey, signature));
  }

  /** Without a signature, it gives the bytes to sign. */
  #write(issuer: PublicKey, signature?: Uint8Array): Uint8Array<ArrayBuffer> {
    const { holder, serial, rights, notBefore = 0, expires = 0, hours } = this;
    const audience = new TextEncoder().encode(this.audience);
    const curve = holder.type === "julia" ? C.TNL_PASS_KEY_JULIA : C.TNL_PASS_KEY_X25519;
    return Core.briefly((core) => {
      if (hours) core.call.set_hours(hours.days, hours.start, hours.minutes, hours.offset);
      core.put(Uint8Array.of(...issuer.raw, ...holder.raw, ...audience));
      core.call.set_claims(serial, rights, notBefore, expires, curve, audience.length);
      if (signature) core.put(signature);
      return core.take(core.call.write_pass(signature !== undefined));
    });
  }
}

function read(core: Core, bytes: Uint8Array): void {
  if (bytes.length > C.TNL_PASS_MAX_SIZE || core.call.read_pass(core.put(bytes)) !== C.TNL_OK) {
    throw new PassError(
      "this is no pass, or it is damaged, of a later version or outside the profile; " +
        `a pass is binary, and has up to ${C.TNL_PASS_MAX_SIZE} bytes`,
    );
  }
}

/** Takes the results of read_pass, in their order. */
function fieldsOf(core: Core): [claims: Pass, issuerId: Uint8Array] {
  let index = 0;
  const next = (): number => core.result(index++);
  const hours = { days: next(), start: next(), minutes: next(), offset: next() | 0 };
  const [serial, rights] = [next(), next()];
  const [notBefore, expires] = [next() || undefined, next() || undefined];
  const type = next() === C.TNL_PASS_KEY_JULIA ? "julia" : "x25519";
  const audienceSize = next();
  const holder = PublicKey.of(type, core.take(C.TNL_PASS_KEY_SIZE, next()));
  let audience;
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    audience = decoder.decode(core.take(audienceSize, next()));
    checkAudience(audience);
  } catch {
    throw new PassError("this pass is outside the profile: its audience is unfit");
  }
  const claims = { holder, audience, serial, notBefore, expires, rights };
  return [
    new Pass(hours.days ? { ...claims, hours } : claims),
    core.take(C.TNL_ISSUER_ID_SIZE, next()),
  ];
}

/** A pass as it is stored and shown. It is no secret: only its holder's key can use it. */
export class SignedPass {
  readonly #bytes: Uint8Array;

  private constructor(
    bytes: Uint8Array,
    /** After `parse`, these are anybody's until `verify` has returned. */
    readonly claims: Pass,
    /** The first bytes of the issuer's public key. */
    readonly issuerId: Uint8Array,
  ) {
    this.#bytes = bytes;
  }

  static parse(bytes: Uint8Array): SignedPass {
    return Core.briefly((core) => {
      read(core, expectBytes("a pass", bytes));
      return new SignedPass(new Uint8Array(bytes), ...fieldsOf(core));
    });
  }

  /** A copy of what `parse` reads, and `tinlatch pass issue` writes. */
  get bytes(): Uint8Array {
    return this.#bytes.slice();
  }

  /** Throws PassError unless this key has signed it. It does not look at the times. */
  verify(issuer: PublicKey): void {
    if (!(issuer instanceof PublicKey)) throw new ArgumentError("issuer must be a PublicKey");
    expectType(issuer, "ed25519", "an issuer");
    const status = Core.briefly((core) => {
      read(core, this.#bytes);
      core.put(issuer.raw);
      return core.call.check_pass();
    });
    if (status === C.TNL_ERR_PASS_ISSUER) throw new PassError("this pass is from another issuer");
    if (status !== C.TNL_OK) {
      throw new PassError("this pass is altered or forged: its signature is wrong");
    }
  }
}
