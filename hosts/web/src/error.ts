/** What kind of thing was refused. More may be added. */
export type ErrorKind =
  | "conflict"
  | "damaged"
  | "depends_on_local"
  | "disposed"
  | "invalid_value"
  | "io"
  | "missing_component"
  | "newer_format"
  | "no_local_room"
  | "other"
  | "parent_cycle"
  | "stale_node"
  | "state"
  | "too_large"
  | "too_many_nodes"
  | "unavailable"
  | "wrong_scene"
  | (string & {});

/** What the library refuses. The simulation goes on after any of them. */
export class EvenstepError extends Error {
  override readonly name = "EvenstepError";
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function invalid(what: string, expected: string): EvenstepError {
  return new EvenstepError("invalid_value", `${what} must be ${expected}.`);
}
