import type { Engine } from "../engine.js";
import { wasm } from "../load.js";
import type { Entry } from "./entry.js";
import type { Tree } from "./tree.js";

/** Puts either the truth or the drawn pose in `matrixWorld`. */
export class Matrices {
  readonly #engine: Engine;
  readonly #tree: Tree;
  /** Whether three is working out the matrices of all the added objects. */
  isTrue = true;
  /** The added objects that have something of their own to update from their matrices, and the list they came from. */
  #bearers: Entry[] = [];
  #bearersOf: Entry[] | undefined;
  /** Each added object's `matrixWorld.elements` and its node's index. A frame reads these, and not the scattered objects. */
  readonly #elements: number[][] = [];
  readonly #indices: number[] = [];

  constructor(engine: Engine, tree: Tree) {
    this.#engine = engine;
    this.#tree = tree;
  }

  /** Hands the matrices back to three, so that `lookAt` and `getWorldPosition` go by the truth. */
  letThreeUpdate(): void {
    if (!this.isTrue) for (const entry of this.#tree.sorted.added) entry.letThreeUpdate(true);
    this.isTrue = true;
  }

  writeTruth(): void {
    this.letThreeUpdate();
    let updated;
    for (const { object } of this.#tree.sorted.tops) {
      if (object.parent !== updated) object.parent?.updateWorldMatrix(true, false);
      updated = object.parent;
      object.updateMatrixWorld(true);
    }
  }

  writeDrawn(): void {
    const { core } = this.#engine;
    const { added, counts } = this.#tree.sorted;
    if (this.isTrue || this.#bearersOf !== added) {
      this.#bearers = [];
      this.#elements.length = this.#indices.length = added.length;
      for (let place = 0; place < added.length; place++) {
        const entry = added[place];
        this.#elements[place] = entry.object.matrixWorld.elements;
        this.#indices[place] = entry.index;
        entry.letThreeUpdate(false);
        const { children } = entry.object;
        const hasPlainChildren = children.length > 0 && children.length !== counts.get(entry);
        if (hasPlainChildren || entry.isSpecial) this.#bearers.push(entry);
      }
      this.#bearersOf = added;
      this.isTrue = false;
    }

    const [, , , , x, y, z] = core.summary();
    const [address, count] = core.matrices();
    // Nothing calls the wasm module while this view is in use, so its memory cannot move.
    const rows = new Float32Array(wasm().memory.buffer, address, 12 * count);
    for (let place = 0; place < added.length; place++) {
      const from = 12 * this.#indices[place];
      const to = this.#elements[place];
      to[0] = rows[from];
      to[4] = rows[from + 1];
      to[8] = rows[from + 2];
      to[12] = rows[from + 3] + x;
      to[1] = rows[from + 4];
      to[5] = rows[from + 5];
      to[9] = rows[from + 6];
      to[13] = rows[from + 7] + y;
      to[2] = rows[from + 8];
      to[6] = rows[from + 9];
      to[10] = rows[from + 10];
      to[14] = rows[from + 11] + z;
    }
    for (const { object } of this.#bearers) object.updateMatrixWorld(true);
  }
}
