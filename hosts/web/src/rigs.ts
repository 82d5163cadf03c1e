// The settings of rigs, as users write them. The manual's page on cameras says what each rig does.
import type { VectorLike } from "./values.js";

/** A node, or a fixed point in the world, which is copied. A rig whose target is `null` or has gone is idle. */
export type Target<N> = N | VectorLike | null;

/** A frequency in hertz, where higher is tighter. With a damping ratio of 1, the default, it does not overshoot. */
export type Spring = number | { frequency: number | VectorLike; dampingRatio?: number };

/** Whose axes something is given in. */
export type Axes = "world" | "target" | "camera";

/** The seconds that a director's blend takes, where 0 is a cut. */
export type Transition =
  | number
  | { seconds: number; ease?: "linear" | "smooth" | "smoother" | "in" | "out"; aroundTarget?: boolean };

type Pair = readonly [number, number];

/** Keeps a node at an offset from a target. It sets only the position. */
export interface Follow<N> {
  target?: Target<N>;
  offset?: VectorLike;
  /** `"world"` by default. Give `"target"` to stay behind a target that turns. */
  offsetAxes?: Axes;
  spring?: Spring;
  /** The axes that a spring's three frequencies act along. */
  springAxes?: Axes;
}

/** Turns a node's −Z towards a target, as a camera looks. */
export interface LookAt<N> {
  target?: Target<N>;
  offset?: VectorLike;
  up?: VectorLike;
  /** Takes the offset and `up` in the target's axes. */
  inTargetAxes?: boolean;
  /** In radians a second. */
  maxSpeed?: number;
  spring?: Spring;
}

/** Keeps a node at a yaw, a pitch and a distance from a target: a third-person camera. It takes `look`. */
export interface Orbit<N> {
  target?: Target<N>;
  /** It is 1 by default. */
  distance?: number;
  /** The yaw and the pitch, in radians. A positive pitch puts it above its target. */
  angles?: Pair;
  pitchLimits?: Pair;
  distanceLimits?: Pair;
  /** From the target to the point that it goes round. */
  offset?: VectorLike;
  /** In the camera's axes, for a view over the shoulder. */
  shoulder?: VectorLike;
  /** Also turns the node to face the target. A camera needs this, or a `lookAt`. */
  facing?: boolean;
  inTargetAxes?: boolean;
  /** Softens the following of the target. Look stays immediate. */
  spring?: Spring;
  /** Makes a change of the distance or the shoulder glide. */
  armSpring?: Spring;
  /** Something to look past the target at, and the spring that swings it there. */
  lockOn?: Target<N>;
  lockSpring?: Spring;
  /** After so many seconds with no look, it swings behind a moving target over so many seconds. */
  recentre?: Pair;
}

/** Turns a node by a yaw and a pitch. It takes `look`. */
export interface FirstPerson {
  angles?: Pair;
  pitchLimits?: Pair;
  /** Takes the angles in the parent's axes, as in a cockpit. */
  inParentAxes?: boolean;
}

/** Keeps a node on a spline: at the point nearest its target, or with none at an even speed. */
export interface Rail<N> {
  points?: readonly VectorLike[];
  looped?: boolean;
  target?: Target<N>;
  /** In metres a second. */
  speed?: number;
  /** The seconds by which it trails its target. */
  damping?: number;
}

/** Keeps a target at a place on the screen, which goes from −1 to 1 each way. */
export interface Framing<N> {
  target?: Target<N>;
  /** With a distance to keep it moves the camera, and with none it turns the camera. */
  distance?: number;
  screenPosition?: Pair;
  /** Half the size of the part of the screen in which the target is ignored. */
  deadZone?: Pair;
  /** Half the size of the part that the target never leaves. */
  softZone?: Pair;
  /** In seconds. */
  damping?: number;
  lookAhead?: number;
  /** The screen's width over its height, which is 16/9 by default. */
  aspect?: number;
}

/** Keeps several nodes in view. Members fade in and out. */
export interface Group<N> {
  members?: readonly { node: N; weight?: number; radius?: number }[];
  /** Changes the lens, and not the distance. */
  byZoom?: boolean;
  /** The least and the most distance, field of view or height. */
  limits?: Pair;
  /** The share of the screen that the members fill. */
  fill?: number;
  /** In seconds. */
  damping?: number;
  fade?: number;
  aspect?: number;
}

/** Keeps a camera in a room. With an orthographic lens it keeps the whole view inside. */
export interface Confiner {
  /** The least and the most corner. */
  cuboid?: readonly [VectorLike, VectorLike];
  rectangle?: readonly [Pair, Pair];
  polygon?: readonly Pair[];
  /** The seconds in which it eases over from the last room. */
  ease?: number;
  aspect?: number;
}

/** Stops a camera short of the first solid on the line from its target. */
export interface Avoid {
  /** Of the ball that must fit. It is 0.2 by default. */
  radius?: number;
  margin?: number;
  /** The seconds in which it goes back out. It always pulls in at once. */
  easeOut?: number;
  ignoreBrieferThan?: number;
  /** The layers that count, as bits. */
  mask?: number;
}

/** Shakes the drawn pose by noise, times the square of the trauma. Trauma is 1 at first, and does not decay. */
export interface Shake {
  /** In metres along the node's axes. With neither amplitude, it is 0.2 sideways and up. */
  amplitude?: VectorLike;
  rotationAmplitude?: VectorLike;
  frequency?: number;
  trauma?: number;
  /** The trauma that it loses in a second. */
  decay?: number;
  seed?: number;
}

/** A blast that nodes with an `impulseListener` feel. */
export interface Impulse {
  position: VectorLike;
  /** How far it moves a listener at its centre. */
  strength: number;
  direction?: VectorLike;
  radius?: number;
  /** The seconds in which it rises, and those in which it dies away. */
  envelope?: Pair;
  frequency?: number;
}

/** What a camera sees: a vertical field of view in radians, or the height of an orthographic view. */
export interface Lens {
  fov?: number;
  height?: number;
  near?: number;
  far?: number;
}

/** Shows the shot of highest priority, and blends position, rotation and lens when that changes. */
export interface Director<N> {
  transition?: Transition;
  /** The transitions between particular shots. One that is left out is any shot. */
  between?: readonly { from?: N; to?: N; transition: Transition }[];
  screen?: number;
}

/**
 * What a node can be given. A rig that the node has already keeps its motion and the settings that are left out.
 * `null` takes a rig off, which is also the way to drop a spring or a flag.
 */
export interface Rigs<N> {
  follow?: Follow<N> | null;
  /** Its settings, or just its target. */
  lookAt?: LookAt<N> | Target<N>;
  orbit?: Orbit<N> | null;
  firstPerson?: FirstPerson | null;
  rail?: Rail<N> | null;
  framing?: Framing<N> | null;
  group?: Group<N> | null;
  confiner?: Confiner | null;
  avoid?: Avoid | null;
  /** A box that `avoid` keeps cameras out of. */
  solid?: { halfExtents?: VectorLike; layers?: number } | null;
  shake?: Shake | null;
  impulseListener?: { gain?: number } | null;
  lens?: Lens | null;
  /** Takes the lens to a field of view in radians, or a height, on a spring. */
  zoom?: { size?: number; spring?: Spring } | null;
  /** Makes the node a view that a director can show. One that takes over starts from the director's view. */
  shot?: { priority?: number; screen?: number; takesOver?: boolean } | null;
  director?: Director<N> | null;
  /** Plays the poses that `receive` is given, on the clock of a `sender` node. Times are in seconds. */
  remote?: { sender?: N; guessFor?: number; maxDelay?: number } | null;
  sender?: { maxDelay?: number } | null;
  /** How it is drawn between two steps. */
  blend?: "linear" | "cubic" | "none";
}
