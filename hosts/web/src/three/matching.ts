// Finding an object for each node of a snapshot that was read from bytes, which holds only their names.
import type { Object3D } from "three";
import { EvenstepError } from "../error.js";
import { BOX, nameOf, type Entry } from "./entry.js";
import type { Instances } from "./instances.js";

export type SavedNode = readonly [id: number, name: string, isAdded: boolean];

/** Makes an object of this name and puts it in the scene, or gives `undefined`. It does not add it to the simulation. */
export type Create = (name: string) => Object3D | undefined;

export interface Matching {
  objects: { id: number; object: Object3D; isAdded: boolean; isFromStep: boolean }[];
  /** The nodes of solids' boxes. */
  boxes: number[];
  instanced: Instances[];
}

/** An object keeps its node if the names agree. Other nodes take a spare object of their name, or else a new one. */
export function match(saved: readonly SavedNode[], entries: readonly Entry[], instanced: readonly Instances[], create?: Create): Matching {
  const names = new Map(saved.map(([id, name]) => [id, name]));
  const kept = instanced.filter(({ ids, name }) => ids.every((id, index) => names.get(id) === `${name}[${index}]`));
  const instanceIds = new Set(kept.flatMap(({ ids }) => ids));
  const inPlace = new Map(entries.filter(({ id, name }) => names.get(id) === name).map((entry) => [entry.id, entry]));
  const spares = new Map<string, Entry[]>();
  for (const entry of entries.filter(({ id }) => !inPlace.has(id)).toReversed()) {
    if (!spares.has(entry.name)) spares.set(entry.name, []);
    spares.get(entry.name)?.push(entry);
  }

  const matching: Matching = { objects: [], boxes: [], instanced: kept };
  const made: Object3D[] = [];
  const make = (name: string): Pick<Entry, "object" | "isFromStep"> => {
    const object = create?.(name);
    if (!object?.isObject3D) {
      const remedy = "Add one first, or have the create option of loadSnapshot make it.";
      throw new EvenstepError("wrong_scene", `the snapshot has ${JSON.stringify(name)}, for which there is no object. ${remedy}`);
    }
    if (nameOf(object) !== name) object.name = name;
    made.push(object);
    return { object, isFromStep: true };
  };
  try {
    for (const [id, name, isAdded] of saved.filter((node) => !instanceIds.has(node[0]))) {
      if (name.endsWith(BOX) && !inPlace.has(id)) {
        matching.boxes.push(id);
      } else {
        const { object, isFromStep } = inPlace.get(id) ?? spares.get(name)?.pop() ?? make(name);
        matching.objects.push({ id, object, isAdded, isFromStep });
      }
    }
  } catch (error) {
    for (const object of made) object.removeFromParent();
    throw error;
  }
  return matching;
}
