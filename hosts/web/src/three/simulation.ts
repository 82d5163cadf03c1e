import type { InstancedMesh, Object3D } from "three";
import { create } from "../create.js";
import { EvenstepError, invalid } from "../error.js";
import type { Rigs } from "../rigs.js";
import type { Options } from "../runner.js";
import type { Snapshot } from "../snapshot.js";
import { RIG_KEYS, SimulationOf } from "../stage.js";
import { callable, fields, packed, tenNumbers } from "../values.js";
import { boundsOf } from "./bounds.js";
import { BOX, labelOf, type Entry } from "./entry.js";
import { Instances } from "./instances.js";
import { LensLink } from "./lens.js";
import type { SavedNode } from "./matching.js";
import { isObject3D, Mirror, type ObjectOrInstance } from "./mirror.js";

export type { ObjectOrInstance };

/** The rigs of an object. */
export interface ObjectRigs extends Omit<Rigs<ObjectOrInstance>, "solid"> {
  /** A box that `avoid` keeps cameras out of. `true` takes one box round its geometry and that of its descendants. */
  solid?: boolean | Rigs<ObjectOrInstance>["solid"];
}

/** What an object is added with. */
export interface AddOptions extends ObjectRigs {
  /** Keeps it out of the hash. It needs room, from `localNodes`. */
  local?: boolean;
  /** Has its first step drawn as motion from where it is now, as for a shell that leaves a muzzle. */
  launched?: boolean;
}

/**
 * A fixed-step simulation of three's objects. In a step, `position`, `quaternion` and `matrixWorld` are the truth. After
 * `tick`, the first two still are, and `matrixWorld` is the drawn pose.
 */
export class Simulation<I extends object = object, S extends object = object> extends SimulationOf<ObjectOrInstance, I, S> {
  get #mirror(): Mirror {
    return this.host as Mirror;
  }

  /** Has an object drawn smoothly, and gives it rigs. Its descendants follow it, and need adding only if steps move them. */
  add<T extends Object3D>(object: T, options: AddOptions = {}): T {
    const [{ core }, { tree }] = [this.engine, this.#mirror];
    if (!isObject3D(object)) throw invalid("what is added", "an Object3D");
    fields(options, `${labelOf(object)}an object`, [...RIG_KEYS, "local", "launched"]);
    const { local = false, launched = false, ...rigs } = options;
    const isNew = !tree.get(object);
    const entry = tree.entryFor(object, { local, launched });
    try {
      if (local && !core.is_local(entry.id)) {
        throw new EvenstepError("unavailable", `${labelOf(object)}it is shared already. Add it before its children and rigs.`);
      }
      if (!entry.isAdded) this.#start(entry);
      this.set(object, rigs);
    } catch (error) {
      if (isNew) tree.remove(entry);
      throw error;
    }
    return object;
  }

  /** Gives an object rigs, changes their settings, or takes them off. */
  override set(node: ObjectOrInstance, rigs: ObjectRigs): void {
    fields(rigs, `${this.host.label(node)}an object`, RIG_KEYS);
    const { solid, ...others } = rigs;
    const isFitted = typeof solid === "boolean";
    super.set(node, isFitted || solid === undefined ? others : { ...others, solid });
    if ((isFitted || solid === null) && isObject3D(node)) this.#fitSolid(this.#mirror.entryOf(node), solid === true);
  }

  /**
   * Reads what `Snapshot.toBytes` wrote, for `restore`. Bytes hold no objects, so each node goes to an object of its `name`.
   * Where there is none, as for a bullet, `create` is to make one and put it in the scene. Added objects that are left over
   * leave the scene.
   */
  override loadSnapshot(bytes: Uint8Array, options: { create?: (name: string) => Object3D | undefined } = {}): Snapshot {
    fields(options, "loadSnapshot's options", ["create"]);
    const make = options.create && callable(options.create, "create");
    const snapshot = super.loadSnapshot(bytes);
    const saved = this.engine.core.nodes_in(bytes) as unknown as SavedNode[];
    snapshot.prepareHost = () => this.#mirror.prepareToLoad(saved, make);
    return snapshot;
  }

  #start(entry: Entry): void {
    const [{ core }, { tree }] = [this.engine, this.#mirror];
    core.set_tracked(entry.id, true);
    entry.add();
    entry.isFromStep = this.engine.isInStep;
    entry.lens = LensLink.of(entry.object, entry.id);
    tree.changed();
    if (!entry.lens) return;
    entry.lens.read(core);
    // Matrices come in single precision, so they are taken relative to a point near the camera.
    core.keep_origin_near(entry.id);
  }

  /** The box need not be centred on the object, so it is a node of its own. */
  #fitSolid(entry: Entry, isSolid: boolean): void {
    const { core } = this.engine;
    const bounds = isSolid && boundsOf(entry.object);
    if (entry.solid !== undefined && core.contains(entry.solid)) core.despawn(entry.solid, false);
    entry.solid = undefined;
    if (!bounds) return;
    const pose = tenNumbers({ position: bounds.centre }, labelOf(entry.object));
    entry.solid = core.spawn(entry.name + BOX, entry.id, pose, core.is_local(entry.id), false);
    core.set(entry.solid, "solid", new Map([["halfExtents", packed(bounds.halfExtents.toArray())]]));
  }

  /**
   * Has the instances of a mesh drawn smoothly, from their matrices as they are now. With `parents`, each instance is under
   * the earlier one of that index, or under none for -1.
   */
  addInstances(mesh: InstancedMesh, options: { parents?: ArrayLike<number> } = {}): Instances {
    if (!isObject3D(mesh) || !mesh.isInstancedMesh) throw invalid("what is added", "an InstancedMesh");
    fields(options, `${labelOf(mesh)}addInstances`, ["parents"]);
    if (this.#mirror.instanced.some((known) => known.mesh === mesh)) {
      throw new EvenstepError("unavailable", `${labelOf(mesh)}its instances have been added already.`);
    }
    const instances = new Instances(this.engine, mesh, options.parents);
    this.#mirror.instanced = [...this.#mirror.instanced, instances];
    return instances;
  }

  /** Whether an object has been added. */
  has(object: Object3D): boolean {
    return this.#mirror.tree.get(object)?.isAdded === true;
  }

  /**
   * Hands an object back to three, with its descendants and its instances. It stays in the scene. Rigs that have it as
   * their target go idle. It does nothing for one that is not in the simulation.
   */
  remove(object: Object3D): void {
    const [{ core }, mirror] = [this.engine, this.#mirror];
    const instances = mirror.instanced.find(({ mesh }) => mesh === object);
    if (instances) {
      for (const id of instances.ids) if (core.contains(id)) core.despawn(id, false);
      instances.setActive(false);
      mirror.instanced = mirror.instanced.filter((other) => other !== instances);
    }
    const entry = mirror.tree.get(object);
    if (entry) mirror.remove(entry);
  }

  /** Puts an object under another, as three's `attach` does, with no streak or hitch. */
  reparent(object: Object3D, parent: Object3D): void {
    const mirror = this.#mirror;
    const entry = mirror.entryOf(object);
    if (!isObject3D(parent)) throw invalid(`${labelOf(object)}its parent`, "an Object3D");
    const above = mirror.tree.entryAbove({ parent });
    this.host.around?.(above ? [object, above.object] : [object], () => {
      mirror.reader.moveUnder(entry, above);
      parent.add(object);
      entry.parent = parent;
    });
  }
}

/**
 * Creates a simulation.
 *
 * ```ts
 * const sim = await createSimulation({ hz: 50 });
 * sim.add(kart);
 * sim.add(camera, { follow: { target: kart, offset: [0, 2, 6], spring: 2 }, lookAt: kart });
 * sim.onStep(({ dt }) => { kart.position.z -= 10 * dt; });
 * renderer.setAnimationLoop(time => { sim.tick(time); renderer.render(scene, camera); });
 * ```
 */
export function createSimulation<I extends object = object, S extends object = object>(
  options: Options<I, S> = {},
): Promise<Simulation<I, S>> {
  return create(options, (engine) => new Simulation(engine, new Mirror(engine), options));
}
