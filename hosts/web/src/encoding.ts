// The game's own values as text, for hashes, snapshots and recordings. It is JSON, in which what JSON lacks is written
// as `{ "$": kind, "of": content }`.
import { EvenstepError } from "./error.js";
import { isObject, type Fields } from "./values.js";

/** The objects of a host that may be in the state. */
export interface Foreign {
  /** `undefined` for an object that is not the host's, and `null` for one of its own that has no node. */
  encode(value: object): Tagged | null | undefined;
  decode(tagged: Tagged): unknown;
}

export interface Tagged {
  $: string;
  of?: unknown;
}

const ARRAYS = new Map<string, new (buffer: ArrayBuffer) => ArrayBufferView>(
  Object.entries({ Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array }),
);
const DEEPEST = 200;

function toBase64(view: ArrayBufferView): string {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  let letters = "";
  for (let start = 0; start < bytes.length; start += 8192) letters += String.fromCharCode(...bytes.subarray(start, start + 8192));
  return btoa(letters);
}

/** `what` names the value in an error. */
export function encode(root: unknown, what: string, foreign: Foreign): string {
  const path: string[] = [];
  const refusal = (cause: string): EvenstepError =>
    new EvenstepError("state", `${[what, ...path.slice(0, 8)].join(".")} ${cause}`);

  function under(key: string | number, value: unknown): unknown {
    if (path.push(String(key)) > DEEPEST) throw refusal(`holds itself, or is over ${DEEPEST} deep.`);
    const encoded = plain(value);
    path.pop();
    return encoded;
  }

  const each = (items: Iterable<unknown>): unknown[] => Array.from(items, (item, index) => under(index, item));

  function plain(value: unknown): unknown {
    if (Object.is(value, -0)) return { $: "number", of: "-0" };
    if (typeof value === "number") return Number.isFinite(value) ? value : { $: "number", of: String(value) };
    if (typeof value === "bigint") return { $: "bigint", of: String(value) };
    if (value === undefined) return { $: "undefined" };
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (!isObject(value)) throw refusal(`is a ${typeof value}, which cannot be saved. Keep plain data there.`);
    if (Array.isArray(value)) return each(value);
    if (value instanceof Map || value instanceof Set) return { $: value instanceof Map ? "Map" : "Set", of: each(value) };
    for (const [name, kind] of ARRAYS) if (value instanceof kind) return { $: name, of: toBase64(value) };
    const tagged = foreign.encode(value);
    if (tagged === null) throw refusal("is not in the simulation. Take it out of the state, or add it.");
    if (tagged) return { $: tagged.$, of: plain(tagged.of) };
    if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) {
      throw refusal(`is a ${value.constructor.name}, which cannot be saved. Keep plain data there, or use keep.`);
    }
    const entries = Object.entries(value).map(([key, field]) => [key, under(key, field)]);
    return "$" in value ? { $: "Object", of: entries } : Object.fromEntries(entries);
  }

  return JSON.stringify(plain(root));
}

export function decode(encoded: string, foreign: Foreign): unknown {
  function revive(_key: string, value: unknown): unknown {
    if (!isObject(value)) return value;
    // A reviver cannot give `undefined`, so whatever holds one puts it in.
    for (const [key, field] of Object.entries(value)) if (field === ABSENT) Reflect.set(value, key, undefined);
    return typeof value["$"] === "string" ? untagged(value as Fields & Tagged, foreign) : value;
  }
  const value: unknown = JSON.parse(encoded, revive);
  return value === ABSENT ? undefined : value;
}

const ABSENT = Symbol("undefined");

function untagged(tagged: Tagged, foreign: Foreign): unknown {
  const TypedArray = ARRAYS.get(tagged.$);
  if (TypedArray) return new TypedArray(Uint8Array.from(atob(String(tagged.of)), (letter) => letter.charCodeAt(0)).buffer);
  const entries = tagged.of as [string, unknown][];
  switch (tagged.$) {
    case "number":
      return Number(tagged.of);
    case "bigint":
      return BigInt(String(tagged.of));
    case "undefined":
      return ABSENT;
    case "Map":
      return new Map(entries);
    case "Set":
      return new Set(entries);
    case "Object":
      return Object.fromEntries(entries);
    default:
      return foreign.decode(tagged) ?? ABSENT;
  }
}
