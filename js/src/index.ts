export { connect, login, pair } from "./client.js";
export type { ConnectOptions, LoginOptions, Options, PairOptions, Step } from "./config.js";
export type { Connection, Outcome } from "./connection.js";
export * from "./errors.js";
export { type KeyType, PresharedKey, PublicKey, SecretKey } from "./keys.js";
export { type Claims, type Hours, Pass, SignedPass } from "./passes.js";
export { parseSetupCode } from "./passwords.js";
export type { ResumptionStore, WakeOutcome } from "./resumption.js";
export type { Abortable } from "./signals.js";
export {
  type BluetoothDeviceLike,
  type BluetoothOptions,
  GATT,
  webBluetooth,
} from "./transports/bluetooth.js";
export { type SerialPortLike, webSerial } from "./transports/serial.js";
export type { Receiver, Transport, Wire } from "./transports/transport.js";
