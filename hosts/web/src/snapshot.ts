import type { Engine } from "./engine.js";
import { EvenstepError } from "./error.js";
import type { CoreSnapshot } from "./wasm/evenstep.js";

/** All of a simulation's state after some step. It lasts until it or its simulation is disposed. */
export class Snapshot {
  /** How many steps had run. */
  readonly steps: number;
  readonly #engine: Engine;
  #saved: CoreSnapshot | undefined;
  readonly #free: () => void;
  /**
   * Is called before the nodes go back, and may refuse. It gives what then puts back the host's side.
   * @internal
   */
  prepareHost: (() => (() => void) | undefined) | undefined;

  /** @internal */
  constructor(engine: Engine, saved: CoreSnapshot) {
    this.steps = saved.steps();
    this.#engine = engine;
    this.#saved = saved;
    this.#free = engine.own(saved);
  }

  /** @internal */
  savedFor(engine: Engine): CoreSnapshot {
    if (!this.#saved || this.#engine.isDisposed) throw new EvenstepError("disposed", "the snapshot has been disposed.");
    if (engine !== this.#engine) {
      throw new EvenstepError("wrong_scene", "the snapshot is of another simulation. Pass its bytes to loadSnapshot.");
    }
    return this.#saved;
  }

  /** Bytes that `loadSnapshot` reads, in any later release. */
  toBytes(): Uint8Array {
    return this.savedFor(this.#engine).to_bytes();
  }

  /** Frees its memory now. Do so if you take one in every step, since the garbage collector cannot see its size. */
  dispose(): void {
    this.#free();
    this.#saved = undefined;
  }
}
