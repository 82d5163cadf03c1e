// The user's values, checked and turned into the numbers that the wasm module takes.
import { invalid } from "./error.js";
import { math } from "./math.js";

/** `[x, y, z]`, or an object with those fields such as three's `Vector3`. In 2D, leave out z. */
export type VectorLike = ArrayLike<number> | { readonly x: number; readonly y: number; readonly z?: number };

/** A quaternion as `[x, y, z, w]` or as an object with those fields, or for 2D an angle about Z in radians. */
export type RotationLike =
  | number
  | ArrayLike<number>
  | { readonly x: number; readonly y: number; readonly z: number; readonly w: number };

export type Vector = [x: number, y: number, z: number];
export type Rotation = [x: number, y: number, z: number, w: number];

/** Where something is. */
export interface Pose {
  position: Vector;
  rotation: Rotation;
  scale: Vector;
}

/** A pose to be written. What is left out stays as it is, or is the identity's. */
export interface PoseLike {
  position?: VectorLike;
  rotation?: RotationLike;
  scale?: VectorLike;
}

export type Fields = Readonly<Record<string, unknown>>;

export const NO_NODE = -1;
const IDENTITY = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1];

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

export function finite(value: unknown, what: string): number {
  if (typeof value !== "number" || !Number.isFinite(value)) throw invalid(what, "a finite number");
  return value;
}

export function whole(value: unknown, what: string, most = 0xffff_ffff): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= most) return value;
  throw invalid(what, `a whole number from 0 to ${most}`);
}

export function text(value: unknown, what: string): string {
  if (typeof value !== "string") throw invalid(what, "a string");
  return value;
}

export function callable<T>(value: T, what: string): T {
  if (typeof value !== "function") throw invalid(what, "a function");
  return value;
}

/** An object that has no keys but these, since any other is likely to be misspelt. */
export function fields(value: unknown, what: string, keys: readonly string[]): Fields {
  if (!isObject(value)) throw invalid(what, "an object");
  const unknown = Object.keys(value).find((key) => !keys.includes(key));
  if (unknown !== undefined) throw invalid(`${what} has no "${unknown}". Each key`, `one of: ${keys.join(", ")}`);
  return value;
}

function parts(value: unknown, names: string): unknown[] {
  if (!isObject(value)) return [];
  const { length } = value;
  if (typeof length === "number") return length > 4 ? [] : Array.from(value as unknown as ArrayLike<unknown>);
  return [...names].map((name) => value[name]).filter((part) => part !== undefined);
}

function areFinite(values: unknown[], count: number): values is number[] {
  return values.length === count && values.every(Number.isFinite);
}

export function pair(value: unknown, what: string): number[] {
  const given = parts(value, "xy");
  if (!areFinite(given, 2)) throw invalid(what, "two finite numbers");
  return given;
}

export function vector(value: unknown, what: string, flatZ = 0): number[] {
  const given = parts(value, "xyz");
  if (given.length === 2) given.push(flatZ);
  if (!areFinite(given, 3)) throw invalid(what, "three finite numbers, or two in 2D");
  return given;
}

export function rotation(value: unknown, what: string): number[] {
  const given = typeof value === "number" ? [0, 0, math.sin(value / 2), math.cos(value / 2)] : parts(value, "xyzw");
  if (!areFinite(given, 4)) throw invalid(what, "a finite quaternion, or an angle in 2D");
  return given;
}

/** Position, rotation and scale as ten numbers, over those of `base`. `who` is put before any message. */
export function tenNumbers(pose: PoseLike, who: string, base: ArrayLike<number> = IDENTITY): Float64Array {
  const numbers = Float64Array.from(base);
  if (pose.position !== undefined) numbers.set(vector(pose.position, `${who}position`, base[2]), 0);
  if (pose.rotation !== undefined) numbers.set(rotation(pose.rotation, `${who}rotation`), 3);
  if (pose.scale !== undefined) numbers.set(vector(pose.scale, `${who}scale`, base[9]), 7);
  return numbers;
}

export function checkedPose(pose: unknown, what: string): PoseLike {
  return fields(pose, what, ["position", "rotation", "scale"]);
}

export function poseOf(numbers: Float64Array): Pose {
  return {
    position: [...numbers.subarray(0, 3)] as Vector,
    rotation: [...numbers.subarray(3, 7)] as Rotation,
    scale: [...numbers.subarray(7, 10)] as Vector,
  };
}

export function packed(numbers: ArrayLike<number>): Float64Array {
  return Float64Array.from(numbers);
}
