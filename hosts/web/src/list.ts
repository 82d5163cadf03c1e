import type { Engine } from "./engine.js";
import { EvenstepError, invalid } from "./error.js";
import { packed } from "./values.js";
import { CoreList } from "./wasm/evenstep.js";

type Numbers = Float32Array | Float64Array;

/** Nodes that are written and read together, through typed arrays of your own. */
export class NodeList {
  readonly length: number;
  readonly #engine: Engine;
  #list: CoreList | undefined;
  readonly #free: () => void;

  /** @internal */
  constructor(engine: Engine, ids: readonly number[]) {
    this.length = ids.length;
    this.#engine = engine;
    this.#list = new CoreList(packed(ids));
    this.#free = engine.own(this.#list);
  }

  get #living(): CoreList {
    if (!this.#list) throw new EvenstepError("disposed", "the list has been disposed.");
    return this.#list;
  }

  /** The wasm module copies any array of numbers into doubles. */
  #checked(numbers: Numbers, what: string, each: number): Float64Array {
    const isTyped = numbers instanceof Float32Array || numbers instanceof Float64Array;
    if (isTyped && numbers.length === each * this.length) return numbers as Float64Array;
    throw invalid(what, `a Float32Array or a Float64Array of ${each * this.length} numbers, ${each} for each node`);
  }

  /** Sets every node's local position and rotation, and its scale if those are given. */
  write(positions: Numbers, rotations: Numbers, scales?: Numbers): void {
    const scaled = scales && this.#checked(scales, "scales", 3);
    const core = this.#engine.core;
    core.write(this.#living, this.#checked(positions, "positions", 3), this.#checked(rotations, "rotations", 4), scaled);
  }

  /** Copies each node's matrix in the last frame to `out`, as 16 numbers by columns. */
  readMatrices(out: Float32Array): void {
    this.copyMatrices(out, false);
  }

  /** @internal */
  copyMatrices(out: Float32Array, isAbsolute: boolean): void {
    if (!(out instanceof Float32Array) || out.length < 16 * this.length) {
      throw invalid("the array for the matrices", `a Float32Array of at least ${16 * this.length} numbers`);
    }
    this.#engine.betweenSteps("a frame").write_matrices(this.#living, out, isAbsolute);
  }

  /** Frees its memory now. The nodes stay. */
  dispose(): void {
    this.#free();
    this.#list = undefined;
  }
}
