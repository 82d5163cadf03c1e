// @ts-check
// Each contender steps and draws the same moving nodes, and leaves their matrices where three's renderer reads them.
import { createSimulation } from "evenstep/three";
import { InstancedMesh, Matrix4, Object3D, Quaternion, Scene, Vector3 } from "three";

export const COUNT = 10_000;
export const HZ = 50;

/** @typedef {{ tick(milliseconds: number): void, matrixOf(node: number): ArrayLike<number> }} Contender */
/** @typedef {(parents: Int32Array) => Contender | Promise<Contender>} Build */

const TURN = new Quaternion().setFromAxisAngle(new Vector3(1, 2, 3).normalize(), 0.03);

/** @type {(objects: Pick<Object3D, "position" | "quaternion">[]) => void} */
function moveObjects(objects) {
  for (const { position, quaternion } of objects) {
    position.x += 0.01;
    quaternion.multiply(TURN);
  }
}

/** @type {(positions: Float64Array, rotations: Float64Array) => void} */
function moveArrays(positions, rotations) {
  const { x: i, y: j, z: k, w: r } = TURN;
  for (let node = 0, at = 0; node < COUNT; node++, at += 4) {
    const x = rotations[at], y = rotations[at + 1], z = rotations[at + 2], w = rotations[at + 3];
    positions[3 * node] += 0.01;
    rotations[at] = x * r + w * i + y * k - z * j;
    rotations[at + 1] = y * r + w * j + z * i - x * k;
    rotations[at + 2] = z * r + w * k + x * j - y * i;
    rotations[at + 3] = w * r - x * i - y * j - z * k;
  }
}

/** The usual accumulator. @type {(step: () => void, draw: (alpha: number) => void) => Contender["tick"]} */
function loop(step, draw) {
  let steps = 0;
  return (milliseconds) => {
    const due = (milliseconds * HZ) / 1000;
    for (; steps + 1 <= due; steps++) step();
    draw(due - steps);
  };
}

/** @type {(parents: Int32Array) => [Scene, Object3D[]]} */
function sceneOf(parents) {
  const [scene, objects] = [new Scene(), Array.from(parents, () => new Object3D())];
  objects.forEach((object, node) => (objects[parents[node]] ?? scene).add(object));
  // Otherwise three works out every matrix again, whether or not its object asks for that.
  scene.matrixAutoUpdate = false;
  return [scene, objects];
}

/** Poses that a step moves, with those of the step before. */
function twoSteps() {
  const make = () => Array.from({ length: COUNT }, () => ({ position: new Vector3(), quaternion: new Quaternion() }));
  const [last, now] = [make(), make()];
  const step = () => {
    for (let node = 0; node < COUNT; node++) {
      last[node].position.copy(now[node].position);
      last[node].quaternion.copy(now[node].quaternion);
    }
    moveObjects(now);
  };
  return { last, now, step };
}

/** @type {(mesh: InstancedMesh) => Contender["matrixOf"]} */
const instanceMatrices = (mesh) => (node) => mesh.instanceMatrix.array.subarray(16 * node, 16 * node + 16);

/** @type {Build} */
export function threeObjects(parents) {
  const [[scene, objects], { last, now, step }] = [sceneOf(parents), twoSteps()];
  const tick = loop(step, (alpha) => {
    for (let node = 0; node < COUNT; node++) {
      objects[node].position.lerpVectors(last[node].position, now[node].position, alpha);
      objects[node].quaternion.slerpQuaternions(last[node].quaternion, now[node].quaternion, alpha);
    }
    scene.updateMatrixWorld();
  });
  return { tick, matrixOf: (node) => objects[node].matrixWorld.elements };
}

/** @type {Build} */
export async function evenstepObjects(parents) {
  const [[scene, objects], sim] = [sceneOf(parents), await createSimulation({ hz: HZ })];
  for (const object of objects) sim.add(object);
  sim.onStep(() => moveObjects(objects));
  /** @type {Contender["tick"]} */
  const tick = (milliseconds) => {
    sim.tick(milliseconds);
    scene.updateMatrixWorld();
  };
  return { tick, matrixOf: (node) => objects[node].matrixWorld.elements };
}

/** @type {Build} */
export function threeInstances(parents) {
  const [mesh, { last, now, step }] = [new InstancedMesh(undefined, undefined, COUNT), twoSteps()];
  const [position, quaternion, scale] = [new Vector3(), new Quaternion(), new Vector3(1, 1, 1)];
  const [matrix, above] = [new Matrix4(), new Matrix4()];
  const tick = loop(step, (alpha) => {
    for (let node = 0; node < COUNT; node++) {
      position.lerpVectors(last[node].position, now[node].position, alpha);
      quaternion.slerpQuaternions(last[node].quaternion, now[node].quaternion, alpha);
      matrix.compose(position, quaternion, scale);
      if (parents[node] >= 0) matrix.premultiply(mesh.getMatrixAt(parents[node], above));
      mesh.setMatrixAt(node, matrix);
    }
  });
  return { tick, matrixOf: instanceMatrices(mesh) };
}

/** @type {Build} */
export async function evenstepInstances(parents) {
  const [mesh, sim] = [new InstancedMesh(undefined, undefined, COUNT), await createSimulation({ hz: HZ })];
  const { positions, rotations } = sim.addInstances(mesh, { parents });
  sim.onStep(() => moveArrays(positions, rotations));
  return { tick: (milliseconds) => void sim.tick(milliseconds), matrixOf: instanceMatrices(mesh) };
}

/** Typed arrays, a normalised lerp with no square root, and no scale. @type {Build} */
export function handTuned(parents) {
  const mesh = new InstancedMesh(undefined, undefined, COUNT);
  const out = mesh.instanceMatrix.array;
  const [lastP, nowP] = [new Float64Array(3 * COUNT), new Float64Array(3 * COUNT)];
  const nowQ = Float64Array.from({ length: 4 * COUNT }, (_, place) => Number(place % 4 === 3));
  const lastQ = nowQ.slice();
  const step = () => {
    lastP.set(nowP);
    lastQ.set(nowQ);
    moveArrays(nowP, nowQ);
  };
  const tick = loop(step, (alpha) => {
    const rest = 1 - alpha;
    for (let node = 0, p = 0, q = 0, to = 0; node < COUNT; node++, p += 3, q += 4, to += 16) {
      const dot = lastQ[q] * nowQ[q] + lastQ[q + 1] * nowQ[q + 1] + lastQ[q + 2] * nowQ[q + 2] + lastQ[q + 3] * nowQ[q + 3];
      const share = dot < 0 ? -alpha : alpha;
      const x = rest * lastQ[q] + share * nowQ[q], y = rest * lastQ[q + 1] + share * nowQ[q + 1];
      const z = rest * lastQ[q + 2] + share * nowQ[q + 2], w = rest * lastQ[q + 3] + share * nowQ[q + 3];
      const s = 2 / (x * x + y * y + z * z + w * w);
      const m0 = 1 - s * (y * y + z * z), m1 = s * (x * y + z * w), m2 = s * (x * z - y * w);
      const m4 = s * (x * y - z * w), m5 = 1 - s * (x * x + z * z), m6 = s * (y * z + x * w);
      const m8 = s * (x * z + y * w), m9 = s * (y * z - x * w), m10 = 1 - s * (x * x + y * y);
      const m12 = rest * lastP[p] + alpha * nowP[p], m13 = rest * lastP[p + 1] + alpha * nowP[p + 1];
      const m14 = rest * lastP[p + 2] + alpha * nowP[p + 2];
      const from = 16 * parents[node];
      if (from < 0) {
        out[to] = m0; out[to + 1] = m1; out[to + 2] = m2;
        out[to + 4] = m4; out[to + 5] = m5; out[to + 6] = m6;
        out[to + 8] = m8; out[to + 9] = m9; out[to + 10] = m10;
        out[to + 12] = m12; out[to + 13] = m13; out[to + 14] = m14;
        continue;
      }
      for (let row = 0; row < 3; row++) {
        const a = out[from + row], b = out[from + 4 + row], c = out[from + 8 + row];
        out[to + row] = a * m0 + b * m1 + c * m2;
        out[to + 4 + row] = a * m4 + b * m5 + c * m6;
        out[to + 8 + row] = a * m8 + b * m9 + c * m10;
        out[to + 12 + row] = a * m12 + b * m13 + c * m14 + out[from + 12 + row];
      }
    }
  });
  return { tick, matrixOf: instanceMatrices(mesh) };
}
