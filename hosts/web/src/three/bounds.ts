import { Box3, Matrix4, Vector3, type Mesh, type Object3D } from "three";
import { invalid } from "../error.js";
import { labelOf } from "./entry.js";

/** The middle and the half extents of the box round the geometry of an object and its descendants, in its own frame. */
export function boundsOf(object: Object3D): { centre: Vector3; halfExtents: Vector3 } {
  const bounds = new Box3();
  const visit = (part: Object3D, within: Matrix4): void => {
    const { geometry } = part as Partial<Mesh>;
    if (geometry && !geometry.boundingBox) geometry.computeBoundingBox();
    if (geometry?.boundingBox) bounds.union(geometry.boundingBox.clone().applyMatrix4(within));
    for (const child of part.children) {
      visit(child, new Matrix4().compose(child.position, child.quaternion, child.scale).premultiply(within));
    }
  };
  visit(object, new Matrix4());
  if (bounds.isEmpty()) throw invalid(`${labelOf(object)}it has no geometry, so solid`, "given its halfExtents");
  return { centre: bounds.getCenter(new Vector3()), halfExtents: bounds.getSize(new Vector3()).multiplyScalar(0.5) };
}
