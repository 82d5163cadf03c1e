// The objects' side of a snapshot, and three's values in the game's state.
import { Color, Euler, Matrix4, Quaternion, Vector2, Vector3, Vector4 } from "three";
import type { Tagged } from "../encoding.js";
import type { Core } from "../wasm/evenstep.js";
import type { Entry } from "./entry.js";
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

/** Forgets the entries whose nodes have gone. An object that a step had added leaves its parent, since that step is undone. */
export function dropStale(tree: Tree, core: Core): void {
  for (const entry of tree.sorted.all.filter(({ id }) => !core.contains(id))) {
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
    dropStale(tree, core);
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
