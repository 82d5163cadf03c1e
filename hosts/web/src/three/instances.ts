import { Matrix4, Quaternion, Vector3, type InstancedMesh } from "three";
import type { Engine } from "../engine.js";
import { invalid } from "../error.js";
import { NodeList } from "../list.js";
import { NO_NODE, packed, whole } from "../values.js";
import { labelOf, nameOf } from "./entry.js";

/** One instance of an `InstancedMesh`. Jumps take it, and it can be a rig's target. */
export class Instance {
  readonly instances: Instances;
  readonly index: number;

  /** @internal */
  constructor(instances: Instances, index: number) {
    this.instances = instances;
    this.index = index;
  }
}

/**
 * The instances of an `InstancedMesh`. Write their poses to these arrays in steps, and `tick` fills `instanceMatrix`.
 * They count as being in the world's frame, so keep the mesh itself at the origin if rigs or warps are to act on them.
 */
export class Instances {
  readonly mesh: InstancedMesh;
  /** Three numbers for each instance. */
  readonly positions: Float64Array;
  /** A quaternion for each, as x, y, z and w. */
  readonly rotations: Float64Array;
  readonly scales: Float64Array;
  /** @internal */
  readonly ids: number[] = [];
  /** @internal */
  readonly name: string;
  readonly #engine: Engine;
  readonly #list: NodeList;
  readonly #handles = new Map<number, Instance>();
  readonly #wasCulled: boolean;

  /** @internal */
  constructor(engine: Engine, mesh: InstancedMesh, parents: ArrayLike<number> | undefined) {
    const { count } = mesh;
    const isWrong = (parent: number, index: number): boolean => !Number.isInteger(parent) || parent < -1 || parent >= index;
    if (parents && (parents.length !== count || Array.from(parents).some(isWrong))) {
      throw invalid(`${labelOf(mesh)}parents`, "-1 or an earlier instance's index, for each instance");
    }
    if (!mesh.instanceMatrix.array.every(Number.isFinite)) throw invalid(`${labelOf(mesh)}instanceMatrix`, "finite");
    this.mesh = mesh;
    this.name = nameOf(mesh);
    this.positions = new Float64Array(3 * count);
    this.rotations = new Float64Array(4 * count);
    this.scales = new Float64Array(3 * count);
    this.#engine = engine;
    const [matrix, position, rotation, scale] = [new Matrix4(), new Vector3(), new Quaternion(), new Vector3()];
    for (let index = 0; index < count; index++) {
      mesh.getMatrixAt(index, matrix);
      matrix.decompose(position, rotation, scale);
      // An instance that is hidden by a scale of zero has no rotation to find.
      if (matrix.determinant() === 0) {
        rotation.identity();
        scale.setFromMatrixScale(matrix);
      }
      const pose = packed([...position, ...rotation, ...scale]);
      const parent = this.ids[parents?.[index] ?? -1] ?? NO_NODE;
      this.ids.push(engine.core.spawn(`${this.name}[${index}]`, parent, pose, false, false));
      this.pull(index);
    }
    this.#list = new NodeList(engine, this.ids);
    // Its bounds would have to be worked out again in every frame.
    this.#wasCulled = mesh.frustumCulled;
    mesh.frustumCulled = false;
  }

  at(index: number): Instance {
    whole(index, `${labelOf(this.mesh)}an instance's index`, this.ids.length - 1);
    const instance = this.#handles.get(index) ?? new Instance(this, index);
    this.#handles.set(index, instance);
    return instance;
  }

  /** @internal */
  push(index: number): void {
    const [positions, scales] = [this.positions, this.scales].map((all) => all.subarray(3 * index, 3 * index + 3));
    this.#engine.core.take_rows(packed([this.ids[index], ...positions, ...this.rotations.subarray(4 * index, 4 * index + 4), ...scales]));
  }

  /** @internal */
  pull(index: number): void {
    const transform = this.#engine.core.transform(this.ids[index]);
    this.positions.set(transform.subarray(0, 3), 3 * index);
    this.rotations.set(transform.subarray(3, 7), 4 * index);
    this.scales.set(transform.subarray(7), 3 * index);
  }

  /** @internal */
  pushAll(): void {
    try {
      this.#list.write(this.positions, this.rotations, this.scales);
    } catch (error) {
      this.pullAll();
      this.#engine.note(error);
    }
  }

  /** @internal */
  pullAll(): void {
    for (let index = 0; index < this.ids.length; index++) this.pull(index);
  }

  /** @internal */
  save(): () => void {
    const arrays = [this.positions, this.rotations, this.scales];
    const copies = arrays.map((array) => array.slice());
    return () => arrays.forEach((array, place) => array.set(copies[place]));
  }

  /** @internal */
  draw(): void {
    this.#list.copyMatrices(this.mesh.instanceMatrix.array as Float32Array, true);
    this.mesh.instanceMatrix.needsUpdate = true;
    this.mesh.boundingSphere = null;
    this.mesh.boundingBox = null;
  }

  /** @internal */
  setActive(isActive: boolean): void {
    this.mesh.frustumCulled = isActive ? false : this.#wasCulled;
  }
}
