import type { Object3D } from "three";
import type { Engine } from "../engine.js";
import { invalid } from "../error.js";
import { NO_NODE, packed } from "../values.js";
import { Entry, isSound, labelOf, nameOf } from "./entry.js";

/** How a node is to be made. */
export interface Making {
  local?: boolean;
  launched?: boolean;
}

/** The entries, sorted by what must be done for them. It is worked out again after any change. */
interface Sorted {
  all: Entry[];
  added: Entry[];
  /** The added ones that have no added ancestor. */
  tops: Entry[];
  /** Those that have a lens. */
  cameras: Entry[];
  /** How many added children each has. */
  counts: Map<Entry, number>;
}

function isPlainScene(object: Object3D): boolean {
  const { position, quaternion, scale } = object;
  const isAtRest = position.lengthSq() === 0 && quaternion.w === 1 && scale.x === 1 && scale.y === 1 && scale.z === 1;
  return "isScene" in object && object.parent === null && isAtRest;
}

/** Which objects have nodes, and how those are parented. */
export class Tree {
  readonly #engine: Engine;
  readonly #byObject = new Map<Object3D, Entry>();
  readonly #byId = new Map<number, Entry>();
  /** A scene that stands at the origin needs no node, so its children are roots, which are drawn faster. */
  readonly #plainScenes = new Set<Object3D>();
  readonly #driven = new Set<Entry>();
  #sorted: Sorted | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get(object: Object3D): Entry | undefined {
    return this.#byObject.get(object);
  }

  withId(id: number): Entry | undefined {
    return this.#byId.get(id);
  }

  /** Those that rigs or a sender move. */
  get driven(): ReadonlySet<Entry> {
    return this.#driven;
  }

  get sorted(): Sorted {
    return (this.#sorted ??= this.#sort());
  }

  #sort(): Sorted {
    const all = [...this.#byObject.values()].toSorted((a, b) => a.index - b.index);
    const added = all.filter((entry) => entry.isAdded);
    const counts = new Map<Entry, number>();
    for (const { above } of added) if (above) counts.set(above, (counts.get(above) ?? 0) + 1);
    const isTop = ({ above }: Entry): boolean => {
      while (above && !above.isAdded) above = above.above;
      return !above;
    };
    return { all, added, tops: added.filter(isTop), cameras: added.filter((entry) => entry.lens), counts };
  }

  /** Notes that an entry's rigs may have changed. */
  review(entry: Entry): void {
    if (this.#engine.core.is_driven(entry.id)) this.#driven.add(entry);
    else this.#driven.delete(entry);
  }

  changed(): void {
    this.#sorted = undefined;
  }

  /** An object's entry, which is made if need be, with those of its ancestors. */
  entryFor(object: Object3D, making: Making = {}): Entry {
    const known = this.get(object);
    if (known) return known;
    if (!isSound(object)) throw invalid(`${labelOf(object)}position, quaternion and scale`, "finite");
    if (object.pivot) throw invalid(`${labelOf(object)}pivot`, "null. Put the object under a Group instead");
    const above = this.entryAbove(object);
    const pose = packed([...object.position, ...object.quaternion, ...object.scale]);
    const { core } = this.#engine;
    const id = core.spawn(nameOf(object), above?.id ?? NO_NODE, pose, Boolean(making.local), Boolean(making.launched));
    core.set_tracked(id, false);
    const entry = new Entry(object, id, above);
    this.insert(entry);
    return entry;
  }

  /** The entry that is to be the parent of an object's. */
  entryAbove({ parent }: Pick<Object3D, "parent">): Entry | undefined {
    if (parent && (this.get(parent) || !isPlainScene(parent))) return this.entryFor(parent);
    if (parent) this.#plainScenes.add(parent);
    return undefined;
  }

  /** Has the children of a scene that has been moved, or given a node, put under that. */
  noticeMovedScenes(): void {
    for (const scene of this.#plainScenes) {
      if (isPlainScene(scene) && !this.get(scene)) continue;
      this.#plainScenes.delete(scene);
      for (const entry of this.sorted.all) if (entry.parent === scene) entry.parent = null;
    }
  }

  insert(entry: Entry): void {
    this.#byObject.set(entry.object, entry);
    this.#byId.set(entry.id, entry);
    this.changed();
  }

  forget(entry: Entry): void {
    entry.release();
    this.#byObject.delete(entry.object);
    this.#byId.delete(entry.id);
    this.#driven.delete(entry);
    this.changed();
  }

  /** Despawns an entry's node with its subtree, and the ancestors that had nodes only for its sake. */
  remove(entry: Entry): void {
    this.#engine.core.despawn(entry.id, false);
    this.forget(entry);
    entry.object.traverse((object) => {
      const below = this.get(object);
      if (below && !this.#engine.core.contains(below.id)) this.forget(below);
    });
    this.prune(entry.above);
  }

  prune(entry: Entry | undefined): void {
    if (entry && !entry.isAdded && !entry.isTarget && !this.#engine.core.has_children(entry.id)) this.remove(entry);
  }
}
