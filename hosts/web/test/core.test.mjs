import assert from "node:assert/strict";
import { test } from "node:test";
import { Button, createSimulation, Delta, loadWasm, math, Messages } from "evenstep";
import { gaps, near, player, refuses } from "./support.mjs";

async function withKart(options = {}) {
  const sim = await createSimulation({ hz: 50, ...options });
  const kart = sim.spawn({ name: "kart" });
  sim.onStep(({ dt }) => sim.setTransform(kart, { position: [sim.transform(kart).position[0] + 10 * dt, 0, 0] }));
  const play = player(sim);
  play(0.1);
  return { sim, kart, play, xOf: (frame) => frame.pose(kart).position[0] };
}

test("every frame moves alike, and most are held without interpolation", async () => {
  const { sim, play, xOf } = await withKart();
  for (const gap of gaps(play(1, xOf))) near(gap, 0.05);
  sim.interpolation = false;
  assert.equal(gaps(play(1.005, xOf)).filter((gap) => gap === 0).length, 150);
});

test("the clock pauses, slows and changes its rate", async () => {
  const { sim, play } = await withKart();
  const stepsInASecond = (change) => {
    const before = Object.assign(sim, change).steps;
    play(1);
    return sim.steps - before;
  };
  // The step that is under way when the rate changes keeps its length, which is that of two new ones.
  const changes = [{}, { paused: true }, { paused: false, timeScale: 0.5 }, { timeScale: 1, hz: 100 }, {}];
  assert.deepEqual(changes.map(stepsInASecond), [50, 0, 25, 99, 100]);
});

test("pacing takes the noise out of frame times", async () => {
  const spread = async (pacing) => {
    const sim = await createSimulation({ hz: 50, pacing });
    const times = Array.from({ length: 200 }, (_, frame) => sim.tick((1000 * frame) / 60 + (frame % 2)).time);
    return Math.max(...gaps(times.slice(100)).map((gap) => Math.abs(gap - 1 / 60)));
  };
  assert.ok((await spread(60)) < 2e-4);
  near(await spread(false), 1e-3);
});

test("a step sees each tap, movement and message once", async () => {
  const sim = await createSimulation({ hz: 50, input: { fire: new Button(), mouse: new Delta(), orders: new Messages(), steer: 0 } });
  const seen = [];
  sim.onStep(({ input }) => seen.push([input.fire.presses, input.fire.isHeld, input.mouse, input.orders, input.steer]));
  for (const isDown of [true, true, false]) sim.input.fire.set(isDown);
  for (const x of [1, 2]) sim.input.mouse.add(x, 1);
  sim.input.orders.send("go");
  sim.input.steer = -1;
  player(sim)(0.04);
  assert.deepEqual(seen, [[1, false, [3, 2], ["go"], -1], [0, false, [0, 0], [], -1]]);
});

test("a teleport is a cut with no frame in the gap", async () => {
  const { sim, kart, play, xOf } = await withKart();
  sim.teleport(kart, [100, 0, 0]);
  const frames = play(0.1, (frame) => [xOf(frame), frame.cuts.includes(kart)]);
  assert.ok(frames.every(([x]) => x > 99));
  assert.equal(frames.filter(([, isCut]) => isCut).length, 1);
});

test("a correction is true at once and fades in the picture", async () => {
  const { sim, kart, play, xOf } = await withKart();
  sim.correct(kart, [3, 0, 0]);
  assert.equal(sim.transform(kart).position[0], 3);
  const drawn = play(1.5, xOf);
  assert.ok(drawn[0] < 1.2 && gaps(drawn).every((gap) => gap > 0 && gap < 0.2));
  near(drawn.at(-1), 17.8, 1e-3);
});

test("a camera sees nothing of a warp or an origin shift", async () => {
  const { sim, kart, play } = await withKart();
  const camera = sim.spawn({ follow: { target: kart, offset: [0, 2, 6], spring: 2 } });
  const lead = (frame) => frame.pose(kart).position[0] - frame.pose(camera).position[0];
  const settled = play(4, lead).at(-1);
  sim.warp(kart, { position: [500, 0, 0] });
  for (const value of play(0.1, lead)) near(value, settled, 1e-3);
  sim.warpAll({ position: [-540, 0, 0] });
  for (const value of play(0.1, lead)) near(value, settled, 1e-3);
  near(sim.transform(kart).position[0], 3);
});

test("a reparented node keeps its place and then rides along", async () => {
  const { sim, kart, play } = await withKart();
  const crate = sim.spawn({ position: [5, 0, 0] });
  sim.reparent(crate, kart);
  play(1);
  near([sim.transform(crate).position[0], sim.worldTransform(crate).position[0]], [4, 15]);
  refuses(() => sim.reparent(kart, crate), "parent_cycle");
});

test("a list writes poses and reads matrices that agree with the plain path", async () => {
  // An odd count leaves the SIMD kernel a tail, and turns of every size take each of its branches.
  const [sim, count] = [await createSimulation({ hz: 50, seed: 3 }), 1003];
  const nodes = [];
  for (let place = 0; place < count; place++) nodes.push(sim.spawn(place % 3 === 2 ? { parent: nodes[place - 1] } : {}));
  const [list, matrices] = [sim.list(nodes), new Float32Array(16 * count)];
  sim.onStep(({ random, time }) => {
    const turn = (place) => [random() - 0.5, random() - 0.5, random() - 0.5, 0.1 + (place % 50)];
    list.write(Float32Array.from({ length: 3 * count }, random), Float64Array.from(nodes.flatMap((_, place) => turn(place))), new Float64Array(3 * count).fill(1 + time));
  });
  player(sim, 144)(0.1, (frame) => {
    list.readMatrices(matrices);
    nodes.forEach((node, place) => near(matrices.subarray(16 * place, 16 * place + 16), matrixOf(frame.pose(node)), 2e-4));
  });
  assert.deepEqual((await import("../dist/wasm/evenstep.js")).kernels(), ["simd128"]);
  assert.throws(() => near(matrices.subarray(0, 16), matrixOf(sim.transform(nodes[0])), 2e-4));
});

function matrixOf({ position, rotation: [x, y, z, w], scale }) {
  const columns = [
    [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
    [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
    [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
  ];
  return [...columns.flatMap((column, axis) => [...column.map((part) => part * scale[axis]), 0]), ...position, 1];
}

test("channels are blended, and angles the short way round", async () => {
  const { sim, kart, play } = await withKart();
  sim.onStep(({ time, number }) => {
    sim.setChannel(kart, "heat", time);
    sim.setChannel(kart, "tint", [1, 2 * time]);
    sim.setAngleChannel(kart, "aim", number % 2 ? 3 : -3);
  });
  play(0.05);
  play(0.1, (frame) => {
    near([frame.channel(kart, "heat"), ...frame.vectorChannel(kart, "tint")], [frame.time, 1, 2 * frame.time, 0, 0]);
    assert.ok(Math.cos(frame.channel(kart, "aim")) < -0.98);
  });
});

test("a 2D sprite that is followed stays still on the pixel grid", async () => {
  const { sim, kart, play } = await withKart();
  const camera = sim.spawn({ lens: { height: 18 }, follow: { target: kart, offset: [1.03, 0, 10] } });
  const screen = { size: [320, 180], snap: 0.1, following: kart };
  play(0.1);
  const places = play(0.5, (frame) => frame.view2d(camera, screen).target[0] - frame.place2d(kart, camera, screen)[0]);
  for (const place of places) near(place, 1);
  near(sim.transform(sim.spawn({ position: [1, 2], rotation: Math.PI })).rotation, [0, 0, 1, 0]);
});

test("a server's poses play smoothly, on the clock of their sender", async () => {
  const sim = await createSimulation({ hz: 50 });
  const sender = sim.spawn({ sender: {} });
  const rival = sim.spawn({ remote: { sender } });
  sim.onStep(({ number, time }) => number % 5 === 0 && sim.receive(rival, 40 + time, { position: [10 * time, 0, 0] }));
  const play = player(sim);
  play(4);
  const frames = play(1, (frame) => [frame.pose(rival).position[0], frame.senderTime(sender)]);
  for (const gap of gaps(frames.map(([x]) => x))) near(gap, 0.05, 0.005);
  for (const [x, time] of frames) near(x, 10 * (time - 40), 1e-3);
});

test("a hit-stop holds the picture for its length", async () => {
  const { sim, play, xOf } = await withKart();
  sim.onStep(({ number, hitStop }) => number === 10 && hitStop(0.1));
  near(gaps(play(0.5, xOf)).filter((gap) => gap === 0).length, 20, 1);
});

test("math agrees with Math to the last digits", async () => {
  await loadWasm();
  for (const [name, own] of Object.entries(math)) near(own(0.7, 1.3), Math[name](0.7, 1.3), 1e-15);
});
