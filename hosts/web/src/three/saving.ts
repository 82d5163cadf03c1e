// The objects' side of a snapshot, and three's values in the game's state.
import { Color, Euler, Matrix4, Quaternion, Vector2, Vector3, Vector4, type Object3D } from "three";
import type { Tagged } from "../encoding.js";
import type { Core } from "../wasm/evenstep.js";
import { Entry } from "./entry.js";
import { LensLink } from "./lens.js";
import type { Matching } from "./matching.js";
import type { Tree } from "./tree.js";

interface Value {
  toArray(): unknown;
  fromArray(numbers: never): unknown;
}

const VALUES = new Map<string, new () => Value>(Object.entries({ Color, Euler, Matrix4, Quaternion, Vector2, Vector3, Vector4 }));

export function encodeValue(value: object): Tagged | undefined {
  for (const [name, kind] of VALUES) if (value instanceof kind) return { $: name, of: value.toArray() };
  return undefined;
}

export function decodeValue(tagged: Tagged): unknown {
  const Kind = VALUES.get(tagged.$);
  return Kind && new Kind().fromArray(tagged.of as never);
}

/** The transform, and then the Euler angles. */
const NUMBERS = 13;

/** Forgets the entries that a snapshot lacks. An object that a step had added leaves its parent, since that step is undone. */
function dropOthers(tree: Tree, core: Core, saved: ReadonlySet<Entry>): void {
  for (const entry of tree.sorted.all.filter((each) => !core.is_local(each.id) && !(saved.has(each) && core.contains(each.id)))) {
    tree.forget(entry);
    if (entry.isFromStep) entry.object.removeFromParent();
  }
}

function putBack(entry: Entry, numbers: Float64Array): void {
  const { position, quaternion, rotation, scale } = entry.object;
  position.fromArray(numbers, 0);
  scale.fromArray(numbers, 7);
  // One of the two rotations was written and the other follows from it. Only the first gives both back exactly.
  rotation.set(numbers[10], numbers[11], numbers[12]);
  if (quaternion.toArray().some((part, axis) => part !== numbers[3 + axis])) quaternion.fromArray(numbers, 3);
  entry.see();
}

/** Gives what puts the shared objects back as they are now, once their nodes have been. */
export function saveObjects(tree: Tree, core: Core): () => void {
  const entries = tree.sorted.all;
  const links = entries.map(({ parent, above, isAdded, solid }) => ({ parent, above, isAdded, solid }));
  const numbers = new Float64Array(NUMBERS * entries.length);
  entries.forEach(({ seen, object: { rotation } }, place) => {
    numbers.set(seen, NUMBERS * place);
    numbers.set([rotation.x, rotation.y, rotation.z], NUMBERS * place + 10);
  });

  return () => {
    dropOthers(tree, core, new Set(entries));
    const isShared = ({ id }: Entry): boolean => core.contains(id) && !core.is_local(id);
    entries.forEach((entry, place) => {
      if (!isShared(entry)) return;
      const { isAdded, ...link } = links[place];
      if (tree.withId(entry.id)) entry.release();
      entry.isAdded = false;
      if (isAdded) entry.add();
      tree.insert(Object.assign(entry, link));
      if (entry.object.parent !== entry.parent) {
        entry.object.removeFromParent();
        entry.parent?.add(entry.object);
      }
      putBack(entry, numbers.subarray(NUMBERS * place));
      tree.review(entry);
    });
  };
}

/** Puts the matched objects in place of the shared ones, with their nodes' parents and poses. Other added ones leave the scene. */
export function loadObjects(tree: Tree, core: Core, { objects, boxes }: Matching): void {
  const staying = new Set(objects.map(({ object }) => object));
  const shared = tree.sorted.all.filter(({ id }) => !core.is_local(id));
  const parents = new Set(shared.map(({ object }) => object));
  const targets = new Set(shared.filter(({ isTarget }) => isTarget).map(({ object }) => object));
  // An object that loses its parent goes to the top of its tree, which must be found before any tree is broken.
  const tops = objects.map(({ object }) => topOf(object));
  for (const entry of shared) {
    tree.forget(entry);
    if (entry.isAdded && !staying.has(entry.object)) entry.object.removeFromParent();
  }
  const entries = objects.map(({ id, object, isAdded, isFromStep }) => {
    const entry = Object.assign(new Entry(object, id, undefined), { isFromStep, isTarget: targets.has(object) });
    if (isAdded) entry.add();
    if (isAdded) entry.lens = LensLink.of(object, id);
    tree.insert(entry);
    return entry;
  });
  entries.forEach((entry, place) => {
    const { object } = entry;
    entry.above = tree.withId(core.parent(entry.id));
    const isMisplaced = entry.above ? object.parent !== entry.above.object : object.parent !== null && parents.has(object.parent);
    if (isMisplaced) (entry.above?.object ?? tops[place]).add(object);
    entry.parent = object.parent;
    entry.take(core.transform(entry.id));
    tree.review(entry);
  });
  for (const entry of tree.sorted.all.filter(({ id }) => core.is_local(id))) entry.above = tree.withId(core.parent(entry.id));
  for (const box of boxes) {
    const owner = tree.withId(core.parent(box));
    if (owner) owner.solid = box;
  }
}

function topOf(object: Object3D): Object3D {
  return object.parent ? topOf(object.parent) : object;
}
