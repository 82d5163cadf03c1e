// Checking the settings of rigs, and turning each into numbers.
import { invalid } from "./error.js";
import { fields, finite, isObject, NO_NODE, pair, vector, whole } from "./values.js";

/** Gives the id of a value that is a node. */
export type FindNode = (value: unknown) => number | undefined;
type Convert = (value: unknown, what: string, find: FindNode) => number[];
type Schema = Readonly<Record<string, Convert>>;

/** The numbers of each setting that was given. */
export type Settings = Map<string, number[]>;

const number: Convert = (value, what) => [finite(value, what)];
const bits: Convert = (value, what) => [whole(value, what)];
const point: Convert = (value, what) => vector(value, what);

const flag: Convert = (value, what) => {
  if (typeof value !== "boolean") throw invalid(what, "true or false");
  return [Number(value)];
};

export function choice(value: unknown, what: string, names: readonly unknown[]): number {
  if (!names.includes(value)) throw invalid(what, `one of: ${names.join(", ")}`);
  return names.indexOf(value);
}

const axes: Convert = (value, what) => [choice(value, what, ["world", "target", "camera"])];

const node: Convert = (value, what, find) => {
  const id = find(value);
  if (id === undefined) throw invalid(what, "a node");
  return [id];
};

const target: Convert = (value, what, find) => {
  const id = value === null ? NO_NODE : find(value);
  return id === undefined ? vector(value, `${what} must be a node or a point, and a point`) : [id];
};

const spring: Convert = (value, what) => {
  const given = isObject(value) ? fields(value, what, ["frequency", "dampingRatio"]) : { frequency: value };
  const { frequency, dampingRatio = 1 } = given;
  const perAxis = isObject(frequency) ? frequency : [frequency, frequency, frequency].map((part) => finite(part, what));
  return [...vector(perAxis, `${what}.frequency`), finite(dampingRatio, `${what}.dampingRatio`)];
};

const transition: Convert = (value, what, find) => {
  const given = isObject(value) ? fields(value, what, ["seconds", "ease", "aroundTarget"]) : { seconds: value };
  const { seconds, ease = "linear", aroundTarget = false } = given;
  const easeNumber = choice(ease, `${what}.ease`, ["linear", "smooth", "smoother", "in", "out"]);
  return [finite(seconds, what), easeNumber, ...flag(aroundTarget, `${what}.aroundTarget`, find)];
};

const member: Convert = (value, what, find) => {
  const { node: who, weight = 1, radius = 1 } = fields(value, what, ["node", "weight", "radius"]);
  return [...node(who, `${what}.node`, find), finite(weight, `${what}.weight`), finite(radius, `${what}.radius`)];
};

const pairing: Convert = (value, what, find) => {
  const given = fields(value, what, ["from", "to", "transition"]);
  const shot = (key: string): number[] => (given[key] === undefined ? [NO_NODE] : node(given[key], `${what}.${key}`, find));
  return [...shot("from"), ...shot("to"), ...transition(given["transition"], `${what}.transition`, find)];
};

function listOf(convert: Convert, count?: number): Convert {
  return (value, what, find) => {
    if (!Array.isArray(value) || value.length !== (count ?? value.length)) {
      throw invalid(what, count === undefined ? "an array" : `an array of ${count}`);
    }
    return value.flatMap((item, index) => convert(item, `${what}[${index}]`, find));
  };
}

/** In the order in which they are set, which puts a lens before the rigs that change it. */
export const RIGS = {
  lens: { fov: number, height: number, near: number, far: number },
  follow: { target, offset: point, offsetAxes: axes, spring, springAxes: axes },
  lookAt: { target, offset: point, up: point, inTargetAxes: flag, maxSpeed: number, spring },
  orbit: {
    target,
    distance: number,
    angles: pair,
    pitchLimits: pair,
    distanceLimits: pair,
    offset: point,
    shoulder: point,
    facing: flag,
    inTargetAxes: flag,
    spring,
    armSpring: spring,
    lockOn: target,
    lockSpring: spring,
    recentre: pair,
  },
  firstPerson: { angles: pair, pitchLimits: pair, inParentAxes: flag },
  rail: { points: listOf(point), looped: flag, target, speed: number, damping: number },
  framing: {
    target,
    distance: number,
    screenPosition: pair,
    deadZone: pair,
    softZone: pair,
    damping: number,
    lookAhead: number,
    aspect: number,
  },
  group: { members: listOf(member), byZoom: flag, limits: pair, fill: number, damping: number, fade: number, aspect: number },
  confiner: { cuboid: listOf(point, 2), rectangle: listOf(pair, 2), polygon: listOf(pair), ease: number, aspect: number },
  avoid: { radius: number, margin: number, easeOut: number, ignoreBrieferThan: number, mask: bits },
  solid: { halfExtents: point, layers: bits },
  shake: { amplitude: point, rotationAmplitude: point, frequency: number, trauma: number, decay: number, seed: bits },
  impulseListener: { gain: number },
  zoom: { size: number, spring },
  shot: { priority: number, screen: bits, takesOver: flag },
  director: { transition, between: listOf(pairing), screen: bits },
  remote: { sender: node, guessFor: number, maxDelay: number },
  sender: { maxDelay: number },
} satisfies Record<string, Schema>;

export const IMPULSE: Schema = {
  position: point,
  strength: number,
  direction: point,
  radius: number,
  envelope: pair,
  frequency: number,
};

export function settingsOf(schema: Schema, value: unknown, what: string, find: FindNode): Settings {
  const given = fields(value, what, Object.keys(schema));
  const known = Object.entries(schema).filter(([key]) => given[key] !== undefined);
  return new Map(known.map(([key, convert]) => [key, convert(given[key], `${what}.${key}`, find)]));
}

/** `lookAt` may be given as its target alone. */
export function inFull(kind: string, value: unknown, find: FindNode): unknown {
  const isPoint = isObject(value) && ("length" in value || "x" in value);
  const isNode = find(value) !== undefined;
  if (kind === "lookAt") return isPoint || isNode ? { target: value } : value;
  if (isNode) throw invalid(kind, "its settings, such as { target }, and not a node");
  return value;
}
