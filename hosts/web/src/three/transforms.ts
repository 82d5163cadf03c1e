import type { Engine } from "../engine.js";
import { invalid } from "../error.js";
import { NO_NODE, packed } from "../values.js";
import { isSound, labelOf, type Entry } from "./entry.js";
import type { Tree } from "./tree.js";

/** An id, and then a transform. */
const ROW = 11;

/** Gives nodes what the game has done to their objects. Within a step that is motion, and outside one it shows at once. */
export class Reader {
  readonly #engine: Engine;
  readonly #tree: Tree;
  #rows = new Float64Array(0);

  constructor(engine: Engine, tree: Tree) {
    this.#engine = engine;
    this.#tree = tree;
  }

  /** What is refused is kept as an error of the frame, and the object is put back. */
  read(entries: readonly Entry[]): void {
    if (this.#rows.length < ROW * entries.length) this.#rows = new Float64Array(2 * ROW * entries.length);
    const rows = this.#rows;
    const reparented: Entry[] = [];
    let end = 0;
    for (const entry of entries) {
      const hasMoved = entry.hasMoved();
      if (hasMoved && !isSound(entry.object)) this.#putBack(entry);
      if (entry.object.parent !== entry.parent) {
        reparented.push(entry);
      } else if (hasMoved) {
        entry.see();
        const seen = entry.seen;
        rows[end++] = entry.id;
        for (let part = 0; part < 10; part++) rows[end++] = seen[part];
      }
    }
    if (end > 0) this.#engine.attempt(() => this.#engine.core.take_rows(rows.subarray(0, end)));
    // Parents first, so that none goes under what is still in its own subtree.
    for (const entry of reparented.toSorted((a, b) => depthOf(a) - depthOf(b))) {
      if (this.#tree.withId(entry.id)) this.#engine.attempt(() => this.#adopt(entry));
    }
  }

  #putBack(entry: Entry): void {
    this.#engine.note(invalid(`${labelOf(entry.object)}position, quaternion and scale`, "finite"));
    entry.take([...entry.seen]);
  }

  /** Follows a change of parent that three's own methods have made. It is a cut if the object has moved in the world. */
  #adopt(entry: Entry): void {
    const { core } = this.#engine;
    entry.parent = entry.object.parent;
    this.moveUnder(entry, this.#tree.entryAbove(entry.object));
    const kept = core.transform(entry.id);
    entry.see();
    const { seen } = entry;
    const isNear = (part: number): boolean => Math.abs(kept[part] - seen[part]) <= 1e-6 * (1 + Math.abs(seen[part]));
    const alignment = [3, 4, 5, 6].reduce((sum, part) => sum + kept[part] * seen[part], 0);
    if (![0, 1, 2].every(isNear) || Math.abs(alignment) < 1 - 1e-9) {
      core.teleport(entry.id, packed(seen.slice(0, 3)), packed(seen.slice(3, 7)));
    }
    core.take_rows(packed([entry.id, ...seen]));
  }

  moveUnder(entry: Entry, above: Entry | undefined): void {
    const left = entry.above;
    if (above === left) return;
    this.#engine.core.reparent(entry.id, above?.id ?? NO_NODE);
    entry.above = above;
    this.#tree.changed();
    this.#tree.prune(left);
  }
}

function depthOf({ object }: Entry): number {
  let depth = 0;
  object.traverseAncestors(() => (depth += 1));
  return depth;
}
