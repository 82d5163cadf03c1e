import { create } from "./create.js";
import { invalid } from "./error.js";
import type { Host } from "./host.js";
import { NodeList } from "./list.js";
import type { Rigs } from "./rigs.js";
import type { Options } from "./runner.js";
import { RIG_KEYS, SimulationOf } from "./stage.js";
import { checkedPose, fields, NO_NODE, poseOf, tenNumbers, text, type Pose, type PoseLike } from "./values.js";

declare const IS_NODE: unique symbol;

/** A node. It is a number, so it can be kept in the state. That of a despawned node never means another. */
export type NodeId = number & { readonly [IS_NODE]: true };

/** What a node is spawned with. */
export interface NodeOptions extends PoseLike, Rigs<NodeId> {
  /** For errors and for `verify`. */
  name?: string;
  parent?: NodeId;
  /** Keeps it out of the hash. It needs room, from `localNodes`. */
  local?: boolean;
  /** Has its first step drawn as motion from here, as for a shell that leaves a muzzle. */
  launched?: boolean;
}

function isId(value: unknown): value is NodeId {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}

const PLAIN: Host<NodeId> = {
  idOf(node) {
    if (!isId(node)) throw invalid("a node", "one that spawn has given");
    return node;
  },
  targetOf: (value) => (isId(value) ? value : undefined),
  nodeOf: (id) => id as NodeId,
  label: () => "",
  encode: () => undefined,
  decode: () => undefined,
};

/** A fixed-step simulation that draws smoothly, for any renderer. */
export class Simulation<I extends object = object, S extends object = object> extends SimulationOf<NodeId, I, S> {
  spawn(options: NodeOptions = {}): NodeId {
    fields(options, "a node", ["name", "parent", "local", "launched", "position", "rotation", "scale", ...RIG_KEYS]);
    const { name = "", parent, local, launched, position: _position, rotation: _rotation, scale: _scale, ...rigs } = options;
    const pose = tenNumbers(options, name && `${JSON.stringify(name)}: `);
    const above = parent === undefined ? NO_NODE : this.host.idOf(parent);
    const node = this.engine.core.spawn(text(name, "a name"), above, pose, Boolean(local), Boolean(launched)) as NodeId;
    try {
      this.set(node, rigs);
    } catch (error) {
      this.despawn(node);
      throw error;
    }
    return node;
  }

  /** Removes a node and its descendants. One that lingers is drawn until the picture has caught up with it. */
  despawn(node: NodeId, options: { linger?: boolean } = {}): void {
    this.engine.core.despawn(this.host.idOf(node), Boolean(fields(options, "despawn", ["linger"])["linger"]));
  }

  has(node: NodeId): boolean {
    return isId(node) && this.engine.core.contains(node);
  }

  find(name: string): NodeId | undefined {
    const id = this.engine.core.find(text(name, "a name"));
    return id === NO_NODE ? undefined : (id as NodeId);
  }

  /** A node's true pose, beside its parent. */
  transform(node: NodeId): Pose {
    return poseOf(this.engine.core.transform(this.host.idOf(node)));
  }

  /** A node's true pose in the world. */
  worldTransform(node: NodeId): Pose {
    return poseOf(this.engine.core.world_transform(this.host.idOf(node)));
  }

  /** Writes a node's local pose, which is drawn as motion however far it goes. It is refused if rigs move the node. */
  setTransform(node: NodeId, pose: PoseLike): void {
    const [core, id] = [this.engine.core, this.host.idOf(node)];
    core.set_transform(id, tenNumbers(checkedPose(pose, "a pose"), "", core.transform(id)));
  }

  /** Gives a node another parent, or none. It keeps its place in the world, with no streak or hitch. */
  reparent(node: NodeId, parent: NodeId | null): void {
    this.engine.core.reparent(this.host.idOf(node), parent === null ? NO_NODE : this.host.idOf(parent));
  }

  /** Makes a list, for writing poses from typed arrays and reading matrices into one. */
  list(nodes: readonly NodeId[]): NodeList {
    if (!Array.isArray(nodes)) throw invalid("a list's nodes", "an array");
    const ids = nodes.map((node) => this.host.idOf(node));
    const stale = ids.find((id) => !this.engine.core.contains(id));
    if (stale !== undefined) this.engine.core.transform(stale);
    return new NodeList(this.engine, ids);
  }

  /** Keeps `frame.origin` near a camera, so that matrices stay precise in a large world. */
  keepOriginNear(camera: NodeId | null): void {
    this.engine.core.keep_origin_near(camera === null ? NO_NODE : this.host.idOf(camera));
  }
}

/**
 * Creates a simulation.
 *
 * ```ts
 * const sim = await createSimulation({ hz: 50 });
 * const kart = sim.spawn({ name: "kart" });
 * sim.onStep(({ time }) => sim.setTransform(kart, { position: [0, 0, -10 * time] }));
 * requestAnimationFrame((time) => console.log(sim.tick(time).matrix(kart)));
 * ```
 */
export function createSimulation<I extends object = object, S extends object = object>(
  options: Options<I, S> = {},
): Promise<Simulation<I, S>> {
  return create(options, (engine) => new Simulation(engine, PLAIN, options));
}
