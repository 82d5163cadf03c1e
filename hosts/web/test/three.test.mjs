import assert from "node:assert/strict";
import { test } from "node:test";
import { createSimulation, verify } from "evenstep/three";
import * as THREE from "three";
import { buildYard } from "../dist-examples/yard.js";
import { gaps, near, player, refuses } from "./support.mjs";

const drawn = (object) => object.matrixWorld.elements.slice(12, 15);
const named = (name, object = new THREE.Object3D()) => Object.assign(object, { name });

async function withKart(options = {}) {
  const [sim, scene, kart] = [await createSimulation({ hz: 50, ...options }), new THREE.Scene(), named("kart")];
  scene.add(sim.add(kart));
  sim.onStep(({ dt }) => (kart.position.x += 10 * dt));
  const ticks = player(sim);
  // The renderer does the update.
  const play = (seconds, look = () => {}) => ticks(seconds, (frame) => (scene.updateMatrixWorld(), look(frame)));
  play(0.1);
  return { sim, scene, kart, play };
}

function assertEven(values, gap) {
  for (const each of gaps(values)) near(each, gap);
}

test("a step has the truth, and a frame the drawn pose", async () => {
  const { sim, kart, play } = await withKart();
  sim.onStep(({ time, dt }) => near([kart.position.x, drawn(kart)[0]], [10 * time, 10 * (time - dt)], 1e-9));
  play(0.5, (frame) => near([kart.position.x, drawn(kart)[0]], [10 * sim.time, 10 * frame.time]));
});

test("a camera's view matrix follows its drawn pose, and keeps precise far away", async () => {
  const { sim, kart, play } = await withKart();
  const camera = sim.add(new THREE.PerspectiveCamera(), { follow: { target: kart, offset: [0, 0, 6] }, lookAt: kart });
  sim.teleport(kart, [1e7, 0, 0]);
  play(0.1);
  play(0.2, () => near(new THREE.Vector3(...drawn(kart)).applyMatrix4(camera.matrixWorldInverse), [0, 0, -6], 1e-3));
  assertEven(play(0.2, () => drawn(kart)[0] - 1e7), 0.05);
});

test("children that are not added ride along, and may be animated in every frame", async () => {
  const { kart, play } = await withKart();
  const flag = new THREE.Object3D();
  kart.add(new THREE.Group().add(flag));
  play(0.2, () => {
    near(drawn(flag), [drawn(kart)[0], flag.position.y, 0]);
    flag.position.y += 1;
  });
});

test("a skinned mesh's vertices move evenly", async () => {
  const { kart, play } = await withKart();
  const geometry = new THREE.BufferGeometry().setFromPoints([new THREE.Vector3(0, 1, 0)]);
  geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute([0, 0, 0, 0], 4));
  geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute([1, 0, 0, 0], 4));
  const [mesh, bone] = [new THREE.SkinnedMesh(geometry), new THREE.Bone()];
  mesh.add(bone).bind(new THREE.Skeleton([bone]));
  kart.add(mesh);
  play(0.2, () => near(mesh.getVertexPosition(0, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld), [drawn(kart)[0], 1, 0]));
});

test("an added object under plain parents is drawn in their frame", async () => {
  const { sim, scene, kart, play } = await withKart();
  const deck = new THREE.Group();
  deck.rotation.z = Math.PI / 2;
  scene.add(deck.add(kart));
  play(0.1);
  assertEven(play(0.2, () => drawn(kart)[1]), 0.05);
  sim.remove(kart);
  play(0.005, () => near(drawn(kart), [0, kart.position.x, 0]));
});

test("jumps take objects", async () => {
  const { sim, scene, kart, play } = await withKart();
  sim.teleport(kart, new THREE.Vector3(100, 0, 0));
  assert.equal(kart.position.x, 100);
  assert.deepEqual(play(0.1, (frame) => (assert.ok(drawn(kart)[0] > 99), frame.cuts)).flat(), [kart]);
  sim.warp(kart, { position: [-100, 0, 0] });
  assertEven(play(0.1, () => drawn(kart)[0]), 0.05);
  const crate = named("crate");
  scene.add(sim.add(crate));
  play(0.1);
  sim.reparent(crate, kart);
  assert.equal(crate.parent, kart);
  const path = play(0.2, () => drawn(crate)[0]);
  assert.ok(Math.abs(path[0]) < 0.06 && gaps(path).every((gap) => gap > -1e-4 && gap < 0.1), String(path));
  near(gaps(path).at(-1), 0.05, 1e-2);
});

test("a write between steps shows at once, and leaves the other axes smooth", async () => {
  const { kart, play } = await withKart();
  play(0.005);
  kart.position.y = 3;
  play(0.05, (frame) => near(drawn(kart), [10 * frame.time, 3, 0]));
});

test("instances are drawn evenly, and one can be teleported", async () => {
  const { sim, play } = await withKart();
  const mesh = new THREE.InstancedMesh(undefined, undefined, 300);
  const crowd = sim.addInstances(mesh);
  sim.onStep(({ dt }) => crowd.positions.forEach((part, place) => (crowd.positions[place] = part + 10 * dt)));
  const xOf = (index) => () => mesh.instanceMatrix.array[16 * index + 12];
  play(0.1);
  assertEven(play(0.1, xOf(299)), 0.05);
  sim.teleport(crowd.at(7), [100, 0, 0]);
  assert.ok(play(0.1, xOf(7)).every((x) => x > 99));
});

test("a lens drives the camera's projection, and the game's own fov is kept exactly", async () => {
  const { sim, play } = await withKart();
  const camera = sim.add(new THREE.PerspectiveCamera(50));
  camera.fov = 61.7;
  assert.ok(play(0.1, () => camera.fov).every((fov) => fov === 61.7));
  sim.set(camera, { zoom: { size: Math.PI / 2, spring: 2 } });
  play(0.05);
  assert.ok(gaps(play(0.2, () => camera.fov)).every((gap) => gap > 0));
  play(4);
  near(camera.projectionMatrix.elements[5], 1);
});

test("a solid mesh stops a camera at its box", async () => {
  const { sim, scene, play } = await withKart();
  const wall = new THREE.Mesh(new THREE.BoxGeometry(10, 10, 2).translate(0, 0, 1));
  wall.position.z = 4;
  scene.add(sim.add(wall, { solid: true }));
  const camera = sim.add(new THREE.PerspectiveCamera(), { orbit: { target: [0, 0, 0], distance: 9, angles: [0, 0] }, avoid: { radius: 0.5, margin: 0 } });
  play(0.1);
  near(drawn(camera), [0, 0, 3.5], 1e-2);
});

test("a NaN names its object, which is put back", async () => {
  const { kart, play } = await withKart();
  kart.position.y = NaN;
  refuses(() => play(0.02), "invalid_value", /"kart"/);
  play(0.1);
  assertEven(play(0.1, () => drawn(kart)[0] + drawn(kart)[1]), 0.05);
});

test("a rollback puts objects back, with three's values in the state", async () => {
  const { sim, scene, kart } = await withKart({ state: { aim: new THREE.Vector3(), rider: undefined } });
  sim.onStep(({ number }) => {
    kart.rotation.y += 0.7;
    sim.state.aim.x += 1;
    if (number === 8) scene.add((sim.state.rider = sim.add(named("shell"))));
  });
  const snapshot = sim.snapshot();
  const run = () => {
    for (let step = 0; step < 10; step++) sim.step();
    return [sim.hash(), kart.rotation.y, scene.children.length, sim.state.aim.x];
  };
  const first = run();
  sim.rollBack(snapshot);
  assert.deepEqual([sim.state.rider, scene.children], [undefined, [kart]]);
  assert.deepEqual(run(), first);
});

test("disposing hands every object back to three", async () => {
  const { sim, scene, kart } = await withKart();
  sim.dispose();
  kart.position.x = 42;
  scene.updateMatrixWorld();
  assert.equal(drawn(kart)[0], 42);
  refuses(() => sim.teleport(kart, [0, 0, 0]), "disposed");
});

test("the example's rapier world is the same at any frame rate, and across a rollback", async () => {
  const beforeStep = (sim, step) => (sim.input.forward = Number(step > 20));
  assert.equal((await verify(async () => (await buildYard()).sim, { steps: 120, beforeStep })).isIdentical, true);
  const { sim } = await buildYard();
  const snapshot = sim.snapshot();
  const hashAfter = (forward) => {
    sim.rollBack(snapshot);
    for (let step = 0; step < 90; step++) sim.step({ forward, right: 0 });
    return sim.hash();
  };
  const [pushed, idle] = [hashAfter(1), hashAfter(0)];
  assert.equal(hashAfter(1), pushed);
  assert.notEqual(idle, pushed);
});
