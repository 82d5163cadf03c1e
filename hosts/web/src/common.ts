// What both `evenstep` and `evenstep/three` export.
export { EvenstepError, type ErrorKind } from "./error.js";
export type { Frame, Screen2d, View2d } from "./frame.js";
export { Button, Delta, Messages, type ButtonState, type StepInput } from "./input.js";
export { loadWasm } from "./load.js";
export { math } from "./math.js";
export type * from "./rigs.js";
export type { Options, Step } from "./runner.js";
export type { Snapshot } from "./snapshot.js";
export type { Warp } from "./stage.js";
export type { Kept } from "./state.js";
export type { Pose, PoseLike, Rotation, RotationLike, Vector, VectorLike } from "./values.js";
export { verify, type Difference, type Verdict, type VerifyOptions } from "./verify.js";
export type { Walls } from "./walls.js";
