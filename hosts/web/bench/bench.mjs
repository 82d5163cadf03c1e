// @ts-check
// CPU milliseconds for a second of play at 240 frames a second. The contenders take turns, and each one's best is kept.
import assert from "node:assert/strict";
import * as rivals from "./rivals.mjs";

const [FPS, ROUNDS] = [240, 7];

/** @type {Record<string, (node: number) => number>} */
const SCENES = {
  flat: () => -1,
  // Trees of ten: a root, three children and six grandchildren.
  tree: (node) => (node % 10 === 0 ? -1 : node - (node % 10) + Math.floor(((node % 10) - 2) / 2) * Number(node % 10 > 3)),
};

const { threeObjects, evenstepObjects, threeInstances, evenstepInstances, handTuned } = rivals;
const BUILDS = [threeObjects, evenstepObjects, threeInstances, handTuned, evenstepInstances];

for (const [scene, parentOf] of Object.entries(SCENES)) {
  const parents = Int32Array.from({ length: rivals.COUNT }, (_, node) => parentOf(node));
  const contenders = await Promise.all(BUILDS.map(async (build) => build(parents)));
  const best = BUILDS.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    contenders.forEach(({ tick }, place) => {
      const start = process.cpuUsage();
      for (let frame = 0; frame < FPS; frame++) tick(1000 * (round + frame / FPS));
      const { user, system } = process.cpuUsage(start);
      best[place] = Math.min(best[place], (user + system) / 1000);
    });
  }
  const [expected, ...others] = contenders.map(({ matrixOf }) => Array.from(matrixOf(rivals.COUNT - 1)));
  for (const matrix of others) assert.ok(matrix.every((part, place) => Math.abs(part - expected[place]) < 1e-3), "they draw differently");

  const [objects, ourObjects, instances, tuned, ourInstances] = best;
  console.log(`${scene}: ${BUILDS.map(({ name }, place) => `${name} ${best[place].toFixed(0)}`).join(", ")}`);
  const leads = { Object3Ds: objects / ourObjects, instances: instances / ourInstances, "hand-tuned": tuned / ourInstances };
  console.log(`  evenstep's lead: ${Object.entries(leads).map(([name, lead]) => `${name} ${lead.toFixed(2)}×`).join(", ")}`);
}
