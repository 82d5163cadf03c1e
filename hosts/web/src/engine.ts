import { EvenstepError } from "./error.js";
import type { Core } from "./wasm/evenstep.js";

interface Freed {
  free(): void;
}

/** Guards one simulation in the wasm module, so that no call can reach it at a time when that would break it. */
export class Engine {
  #core: Core | undefined;
  /** Held weakly, since one that the game has dropped is freed by the collector. */
  readonly #owned = new Set<WeakRef<Freed>>();
  readonly #forget = new FinalizationRegistry<WeakRef<Freed>>((owned) => this.#owned.delete(owned));
  #errors: unknown[] = [];
  isInStep = false;
  /** The wasm module is waiting for one of the game's `Walls`. */
  isInWalls = false;

  constructor(core: Core) {
    this.#core = core;
  }

  get isDisposed(): boolean {
    return this.#core === undefined;
  }

  get core(): Core {
    if (!this.#core) throw new EvenstepError("disposed", "the simulation has been disposed. Create a new one.");
    if (this.isInWalls) throw new EvenstepError("unavailable", "the simulation cannot be used from within its walls.");
    return this.#core;
  }

  /** The core, for something that cannot be done within a step. */
  betweenSteps(what: string): Core {
    if (this.isInStep) throw new EvenstepError("unavailable", `${what} cannot be used within a step.`);
    return this.core;
  }

  /** Has some wasm memory freed with the simulation. Gives what frees it sooner. */
  own(memory: Freed): () => void {
    const owned = new WeakRef(memory);
    this.#owned.add(owned);
    this.#forget.register(memory, owned, owned);
    return () => {
      this.#forget.unregister(owned);
      if (this.#owned.delete(owned)) owned.deref()?.free();
    };
  }

  /** Keeps an error until the frame's work is done. */
  note(error: unknown): void {
    const MOST = 1000;
    if (this.#errors.length < MOST) this.#errors.push(error);
  }

  /** Runs `work`, and keeps what it throws. */
  attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.note(error);
    }
  }

  takeErrors(): unknown[] {
    return this.#errors.splice(0);
  }

  dispose(): void {
    for (const owned of this.#owned) owned.deref()?.free();
    this.#owned.clear();
    this.#core?.free();
    this.#core = undefined;
  }
}
