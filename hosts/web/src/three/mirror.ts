import type { Object3D } from "three";
import type { Tagged } from "../encoding.js";
import type { Engine } from "../engine.js";
import { EvenstepError, invalid } from "../error.js";
import type { Host } from "../host.js";
import { isObject } from "../values.js";
import { labelOf, type Entry } from "./entry.js";
import { Instance, type Instances } from "./instances.js";
import { match, type Create, type SavedNode } from "./matching.js";
import { Matrices } from "./matrices.js";
import { decodeValue, encodeValue, loadObjects, saveObjects } from "./saving.js";
import { Reader } from "./transforms.js";
import { Tree } from "./tree.js";

/** What stands for a node. */
export type ObjectOrInstance = Object3D | Instance;

/** A frame looks for writes to this many objects, in turn. The next step finds the rest. */
const READ_IN_A_FRAME = 256;

export function isObject3D(value: unknown): value is Object3D {
  return isObject(value) && value["isObject3D"] === true;
}

/** Keeps three's objects and a simulation's nodes in step. */
export class Mirror implements Host<ObjectOrInstance> {
  readonly tree: Tree;
  readonly reader: Reader;
  readonly matrices: Matrices;
  instanced: readonly Instances[] = [];
  readonly #engine: Engine;
  #nextToRead = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.tree = new Tree(engine);
    this.reader = new Reader(engine, this.tree);
    this.matrices = new Matrices(engine, this.tree);
  }

  entryOf(object: Object3D): Entry {
    if (!isObject3D(object)) throw invalid("the object", "an Object3D");
    const entry = this.tree.get(object);
    if (!entry) throw new EvenstepError("stale_node", `${labelOf(object)}it is not in the simulation. Add it first.`);
    return entry;
  }

  idOf(thing: ObjectOrInstance): number {
    // A disposed simulation is to say that, and not that it has no such object.
    void this.#engine.core;
    if (!(thing instanceof Instance)) return this.entryOf(thing).id;
    if (this.instanced.includes(thing.instances)) return thing.instances.ids[thing.index];
    throw new EvenstepError("stale_node", `${this.label(thing)}its instances are not in the simulation.`);
  }

  targetOf(value: unknown): number | undefined {
    if (value instanceof Instance) return this.idOf(value);
    if (!isObject3D(value)) return undefined;
    const entry = this.tree.entryFor(value);
    entry.isTarget = true;
    return entry.id;
  }

  nodeOf(id: number): ObjectOrInstance | undefined {
    const object = this.tree.withId(id)?.object;
    const instances = object ? undefined : this.instanced.find(({ ids }) => ids.includes(id));
    return object ?? instances?.at(instances.ids.indexOf(id));
  }

  label(thing: ObjectOrInstance): string {
    if (thing instanceof Instance) return labelOf(thing.instances.mesh);
    return isObject3D(thing) ? labelOf(thing) : "";
  }

  encode(value: object): Tagged | null | undefined {
    if (isObject3D(value) && !this.tree.get(value)) return null;
    if (!isObject3D(value) && !(value instanceof Instance)) return encodeValue(value);
    return { $: "node", of: this.idOf(value) };
  }

  decode(tagged: Tagged): unknown {
    return tagged.$ === "node" ? this.nodeOf(Number(tagged.of)) : decodeValue(tagged);
  }

  /** A command starts from where the game has put the objects so far, and they then get what it has done. */
  around(things: readonly ObjectOrInstance[] | "all", command: () => void): void {
    const listed = things === "all" ? [] : things;
    const instances = listed.filter((thing) => thing instanceof Instance);
    const own = things === "all" ? this.tree.sorted.all : listed.filter(isObject3D).map((object) => this.entryOf(object));
    const touched = new Set([...own, ...this.tree.driven]);
    for (const { above } of touched) if (above) touched.add(above);
    this.#read([...touched]);
    for (const { instances: all, index } of instances) all.push(index);
    if (things === "all") for (const all of this.instanced) all.pushAll();
    try {
      command();
    } finally {
      for (const entry of touched) if (this.tree.withId(entry.id)) this.#pull(entry);
      for (const { instances: all, index } of instances) all.pull(index);
      if (things === "all") for (const all of this.instanced) all.pullAll();
      for (const entry of own) this.tree.review(entry);
      if (this.#engine.isInStep) for (const { object } of own) object.updateWorldMatrix(true, true);
    }
  }

  remove(entry: Entry): void {
    // One that has been moved out from under it is not to go with it.
    if (this.#engine.core.has_children(entry.id)) this.#read(this.tree.sorted.all);
    if (this.tree.withId(entry.id)) this.tree.remove(entry);
  }

  #read(entries: readonly Entry[]): void {
    this.tree.noticeMovedScenes();
    this.reader.read(entries);
  }

  #readLenses(): void {
    for (const { lens } of this.tree.sorted.cameras) this.#engine.attempt(() => lens?.read(this.#engine.core));
  }

  #pull(entry: Entry): void {
    entry.take(this.#engine.core.transform(entry.id));
  }

  catchUp(): void {
    this.#read(this.tree.sorted.all);
    this.#readLenses();
  }

  beforeStep(): void {
    this.catchUp();
    for (const { lens } of this.tree.sorted.cameras) lens?.writeTruth(this.#engine.core);
    this.matrices.writeTruth();
  }

  afterGame(): void {
    this.catchUp();
    for (const instances of this.instanced) instances.pushAll();
  }

  afterStep(): void {
    for (const entry of this.tree.driven) this.#pull(entry);
    for (const { lens } of this.tree.sorted.cameras) lens?.afterStep(this.#engine.core);
  }

  beforeDraw(): void {
    const { all } = this.tree.sorted;
    const start = this.#nextToRead < all.length ? this.#nextToRead : 0;
    this.#nextToRead = start + READ_IN_A_FRAME;
    this.#read(all.slice(start, this.#nextToRead));
    this.#readLenses();
  }

  afterDraw(): void {
    for (const { lens } of this.tree.sorted.cameras) lens?.writeDrawn(this.#engine.core);
    this.matrices.writeDrawn();
    for (const instances of this.instanced) instances.draw();
  }

  save(): () => void {
    const restoreObjects = saveObjects(this.tree, this.#engine.core);
    const { instanced } = this;
    const restoreArrays = instanced.map((instances) => instances.save());
    return () => {
      this.matrices.letThreeUpdate();
      restoreObjects();
      this.#setInstanced(instanced);
      for (const restore of restoreArrays) restore();
      this.#afterRestore();
    };
  }

  /** Like `save`, for the nodes of a snapshot that was read from bytes. It refuses a node that gets no object. */
  prepareToLoad(saved: readonly SavedNode[], create: Create | undefined): () => void {
    const { core } = this.#engine;
    const matching = match(saved, this.tree.sorted.all.filter(({ id }) => !core.is_local(id)), this.instanced, create);
    return () => {
      this.matrices.letThreeUpdate();
      loadObjects(this.tree, core, matching);
      this.#setInstanced(matching.instanced);
      for (const instances of this.instanced) instances.pullAll();
      this.#afterRestore();
    };
  }

  #afterRestore(): void {
    for (const entry of this.tree.driven) if (this.#engine.core.is_local(entry.id)) this.#pull(entry);
    for (const { lens } of this.tree.sorted.cameras) lens?.writeTruth(this.#engine.core);
  }

  #setInstanced(instanced: readonly Instances[]): void {
    for (const instances of this.instanced) instances.setActive(false);
    for (const instances of instanced) instances.setActive(true);
    this.instanced = instanced;
  }

  dispose(): void {
    for (const entry of this.tree.sorted.all) this.tree.forget(entry);
    this.#setInstanced([]);
  }
}
