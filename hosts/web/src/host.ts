import type { Foreign } from "./encoding.js";

/** What ties a simulation to the things that stand for its nodes, of type `N`. */
export interface Host<N> extends Foreign {
  /** It throws for anything that is not one of this simulation's nodes. */
  idOf(node: N): number;
  /** The id of a rig's target, which is given a node if need be. `undefined` for what is no `N`. */
  targetOf(value: unknown): number | undefined;
  nodeOf(id: number): N | undefined;
  /** What to put before a message about a node. */
  label(node: N): string;

  /** Runs a command that may move these nodes, or any node. */
  around?(nodes: readonly N[] | "all", command: () => void): void;
  /** Takes in what has been done between steps. */
  catchUp?(): void;
  beforeStep?(): void;
  /** Within the step, once the game's code has run. */
  afterGame?(): void;
  afterStep?(): void;
  beforeDraw?(): void;
  afterDraw?(): void;

  /** Gives what puts back the host's side of a snapshot. */
  save?(): () => void;
  dispose?(): void;
}
