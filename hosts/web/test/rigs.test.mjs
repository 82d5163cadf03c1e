import assert from "node:assert/strict";
import { test } from "node:test";
import { createSimulation } from "evenstep";
import { near, player, refuses } from "./support.mjs";

async function stage() {
  const sim = await createSimulation({ hz: 50 });
  return { sim, hero: sim.spawn({ name: "hero", position: [10, 0, 0] }), play: player(sim) };
}

const PLACES = {
  follow: [(target) => ({ follow: { target, offset: [0, 2, 6], spring: { frequency: [2, 3, 4], dampingRatio: 1 } } }), [10, 2, 6]],
  orbit: [(target) => ({ orbit: { target, distance: 4, angles: [Math.PI / 2, 0], facing: true } }), [14, 0, 0]],
  "rail beside a target": [(target) => ({ rail: { points: [[0, 0, 5], [20, 0, 5]], target } }), [10, 0, 5]],
  "rail at a speed": [() => ({ rail: { points: [[0, 0, 5], [20, 0, 5]], speed: 2 } }), [8, 0, 5]],
  framing: [(target) => ({ lens: { fov: 1 }, framing: { target, distance: 7, deadZone: [0, 0] } }), [10, 0, 7]],
  group: [(node) => ({ lens: { fov: 1 }, group: { members: [{ node }], limits: [9, 9] } }), [10, 0, 9]],
  confiner: [(target) => ({ follow: { target }, confiner: { cuboid: [[-1, -1, -1], [3, 1, 1]] } }), [3, 0, 0]],
};

for (const [name, [rigs, place]] of Object.entries(PLACES)) {
  test(`${name} settles where its settings say`, async () => {
    const { sim, hero, play } = await stage();
    const camera = sim.spawn(rigs(hero));
    play(4);
    near(sim.transform(camera).position, place, 1e-2);
  });
}

test("lookAt puts its target under the crosshair", async () => {
  const { sim, hero, play } = await stage();
  const camera = sim.spawn({ lookAt: hero, lens: { fov: Math.PI / 2 } });
  play(0.1);
  near(sim.frame.ray(camera, [0, 0], 2).direction, [1, 0, 0]);
  near(sim.frame.projection(camera, 2).subarray(0, 6), [0.5, 0, 0, 0, 0, 1]);
});

test("look shows in the next frame, and the next step takes it", async () => {
  const { sim, play } = await stage();
  const eyes = sim.spawn({ firstPerson: { pitchLimits: [-1, 1] } });
  play(0.1);
  sim.look(eyes, 0.5, 0);
  near(play(0.005, (frame) => frame.pose(eyes).rotation)[0], [0, Math.sin(0.25), 0, Math.cos(0.25)]);
  near(sim.angles(eyes), [0, 0]);
  play(0.02);
  near(sim.angles(eyes), [0.5, 0]);
});

test("avoid stops at a solid, and at the game's own walls", async () => {
  const { sim, hero, play } = await stage();
  const camera = sim.spawn({ orbit: { target: hero, distance: 8, angles: [0, 0] }, avoid: { radius: 0.5, margin: 0 } });
  sim.spawn({ position: [10, 0, 6], solid: { halfExtents: [5, 5, 1] } });
  near(play(0.1, (frame) => frame.pose(camera).position[2]).at(-1), 4.5, 1e-2);
  sim.setWalls({ cast: (centre, radius, direction) => (3 - radius - centre[2]) / direction[2] });
  near(play(0.1, (frame) => frame.pose(camera).position[2]).at(-1), 2.5, 1e-2);
});

test("a director blends place and lens to the shot of highest priority", async () => {
  const { sim, play } = await stage();
  const [wide, close] = [[0, 1, 1], [10, 0.5, 0]].map(([x, fov, priority]) => sim.spawn({ position: [x, 0, 0], lens: { fov }, shot: { priority } }));
  const screen = sim.spawn({ lens: {}, director: { between: [{ from: wide, transition: 1 }] } });
  play(0.1);
  sim.set(close, { shot: { priority: 2 } });
  play(0.52);
  assert.equal(sim.liveShot(screen), close);
  near(sim.frame.pose(screen).position[0], 5, 0.25);
  near(sim.frame.lens(screen).fov, 0.75, 0.05);
});

test("zoom takes the lens to its size", async () => {
  const { sim, play } = await stage();
  const camera = sim.spawn({ lens: { fov: 1 }, zoom: { size: 0.4, spring: 3 } });
  near(play(3, (frame) => frame.lens(camera).fov).at(-1), 0.4);
});

test("shake, impulses and offsets move the picture and not the truth", async () => {
  const { sim, hero, play } = await stage();
  const shaken = sim.spawn({ shake: { amplitude: [1, 1, 1], trauma: 0 } });
  const listener = sim.spawn({ impulseListener: {} });
  const reach = (node) => Math.max(...play(0.3, (frame) => Math.hypot(...frame.pose(node).position)));
  assert.deepEqual([reach(shaken), reach(listener)], [0, 0]);
  sim.addTrauma(shaken, 1);
  sim.impulse({ position: [0, 0, 0], strength: 1 });
  assert.ok(reach(listener) > 0.1 && reach(shaken) > 0.1);
  sim.setShakeScale(0);
  assert.equal(reach(shaken), 0);
  sim.setOffset(hero, [1, 0, 0]);
  near([reach(hero), sim.transform(hero).position[0], ...sim.transform(shaken).position], [11, 10, 0, 0, 0]);
});

test("a node belongs to its rigs until they are taken off", async () => {
  const { sim, hero } = await stage();
  const camera = sim.spawn({ name: "chase", follow: { target: hero } });
  refuses(() => sim.setTransform(camera, { position: [1, 1, 1] }), "conflict", /chase/);
  sim.set(camera, { follow: null });
  sim.setTransform(camera, { position: [1, 1, 1] });
  assert.deepEqual(sim.transform(camera).position, [1, 1, 1]);
});
