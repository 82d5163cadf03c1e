import { Object3D } from "three";
import type { LensLink } from "./lens.js";

/** The bits of an id that are its node's index among the matrices. */
const SLOTS = 2 ** 24;

/** Ends the name of the node of a solid's box. */
export const BOX = "'s box";

/** An object and its node. */
export class Entry {
  readonly object: Object3D;
  readonly id: number;
  readonly index: number;
  /** That of the node, which the object had when it was added. */
  readonly name: string;
  /** Whether three works out more from its `matrixWorld`, as it does for a camera and a skinned mesh. */
  readonly isSpecial: boolean;
  /** The parent that the node has been given, and that one's entry if it has one. */
  parent: Object3D | null;
  above: Entry | undefined;
  /** An object that is not added has a node only as a parent or a target of others, and three draws it as usual. */
  isAdded = false;
  isTarget = false;
  /** Whether it was added within a step, which a rollback may undo. */
  isFromStep = false;
  /** The object's own settings, which it gets back when it is removed. */
  updatesMatrix = true;
  updatesMatrixWorld = true;
  lens: LensLink | undefined;
  /** The node of its box, if it is solid. */
  solid: number | undefined;
  /** The position, quaternion and scale that the object and the node last agreed on. */
  readonly seen: number[] = Array.from({ length: 10 }, () => NaN);

  constructor(object: Object3D, id: number, above: Entry | undefined) {
    this.object = object;
    this.id = id;
    this.index = id % SLOTS;
    this.name = nameOf(object);
    this.isSpecial = object.updateMatrixWorld !== Object3D.prototype.updateMatrixWorld;
    this.parent = object.parent;
    this.above = above;
    this.see();
  }

  hasMoved(): boolean {
    const { position: p, quaternion: q, scale: s } = this.object;
    const seen = this.seen;
    const isPlaced = p.x === seen[0] && p.y === seen[1] && p.z === seen[2];
    const isTurned = isPlaced && q.x === seen[3] && q.y === seen[4] && q.z === seen[5] && q.w === seen[6];
    return !(isTurned && s.x === seen[7] && s.y === seen[8] && s.z === seen[9]);
  }

  see(): void {
    const { position, quaternion, scale } = this.object;
    const seen = this.seen;
    seen[0] = position.x;
    seen[1] = position.y;
    seen[2] = position.z;
    seen[3] = quaternion.x;
    seen[4] = quaternion.y;
    seen[5] = quaternion.z;
    seen[6] = quaternion.w;
    seen[7] = scale.x;
    seen[8] = scale.y;
    seen[9] = scale.z;
  }

  /** Gives the object a transform. A rotation that only rounding has changed is left, and so keeps its Euler angles. */
  take(transform: ArrayLike<number>): void {
    const { position, quaternion, scale } = this.object;
    position.fromArray(transform, 0);
    scale.fromArray(transform, 7);
    const isSame = quaternion.toArray().every((part, axis) => Math.abs(part - transform[3 + axis]) < 1e-14);
    if (!isSame) quaternion.fromArray(transform, 3);
    this.see();
  }

  /** Whether three works out the object's matrices, or leaves the drawn one alone. */
  letThreeUpdate(isLet: boolean): void {
    this.object.matrixAutoUpdate = isLet;
    this.object.matrixWorldAutoUpdate = isLet;
  }

  add(): void {
    this.isAdded = true;
    this.updatesMatrix = this.object.matrixAutoUpdate;
    this.updatesMatrixWorld = this.object.matrixWorldAutoUpdate;
    this.letThreeUpdate(true);
  }

  release(): void {
    if (!this.isAdded) return;
    this.object.matrixAutoUpdate = this.updatesMatrix;
    this.object.matrixWorldAutoUpdate = this.updatesMatrixWorld;
  }
}

export function isSound({ position: p, quaternion: q, scale: s }: Object3D): boolean {
  const length = q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w;
  return length > 0 && Number.isFinite(p.x + p.y + p.z + length + s.x + s.y + s.z);
}

export function nameOf(object: Object3D): string {
  return object.name || object.type;
}

export function labelOf(object: Object3D): string {
  return `${JSON.stringify(nameOf(object))}: `;
}
