import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { createSimulation } from "evenstep";
import { wasm } from "../dist/load.js";
import { RIGS } from "../dist/settings.js";
import { near, player, refuses } from "./support.mjs";

test("a throw in a step loses no step and no frame", async () => {
  const sim = await createSimulation({ hz: 50, state: { count: 0 } });
  sim.onStep(({ number }) => assert.notEqual(number, 2, "the game's own"));
  sim.onStep(() => (sim.state.count += 1));
  sim.tick(0);
  assert.throws(() => sim.tick(100), /the game's own/);
  assert.deepEqual([sim.state.count, sim.frame.steps, sim.tick(200).steps], [5, 5, 5]);
});

test("a call back in is refused from a step, a frame callback and the walls", async () => {
  const errors = [];
  const sim = await createSimulation({ hz: 50, onError: (error) => errors.push(error.kind) });
  const hero = sim.spawn();
  sim.spawn({ orbit: { target: hero, distance: 5 }, avoid: {} });
  const calls = [() => sim.tick(5), () => sim.step(), () => sim.hash(), () => sim.snapshot(), () => sim.frame.pose(hero)];
  const stops = [...calls.map((call) => sim.onStep(call)), sim.onFrame(calls[0])];
  sim.setWalls({ cast: () => sim.despawn(hero) });
  sim.step();
  sim.draw();
  assert.ok(errors.length >= 7 && errors.every((kind) => kind === "unavailable"), String(errors));
  for (const stop of stops) stop();
  sim.setWalls(null);
  errors.length = 0;
  player(sim)(1);
  assert.deepEqual([errors, sim.steps, sim.has(hero)], [[], 51, true]);
});

test("a bad time, a time that goes back and a hidden tab leave the clock sound", async () => {
  const sim = await createSimulation({ hz: 40 });
  sim.tick(1000);
  for (const time of [NaN, Infinity, undefined, "5"]) refuses(() => sim.tick(time), "invalid_value", /milliseconds/);
  assert.equal(sim.tick(500).steps, 0);
  const frame = sim.tick(500 + 3_600_000);
  assert.equal(frame.steps, 10);
  near(frame.dropped, 3599.75, 1.01 / 40);
  for (const time of [1e308, -1e308, 0, 100]) sim.tick(time);
  assert.equal(sim.tick(200).steps, 4);
});

test("what is disposed or despawned says so", async () => {
  const sim = await createSimulation();
  const [gone, kept] = [sim.spawn(), sim.spawn()];
  const [snapshot, list] = [sim.snapshot(), sim.list([kept])];
  sim.despawn(gone);
  sim.spawn();
  refuses(() => sim.teleport(gone, [0, 0, 0]), "stale_node");
  sim.onStep(() => sim.dispose());
  sim.step();
  for (const use of [() => sim.tick(0), () => sim.frame.alpha, () => snapshot.toBytes(), () => list.readMatrices(new Float32Array(16))]) {
    refuses(use, "disposed");
  }
  for (const thing of [sim, snapshot, list]) thing.dispose();
});

test("a misspelt key is refused with the right ones", async () => {
  await assert.rejects(createSimulation({ Hz: 50 }), /no "Hz".*hz/);
  await assert.rejects(createSimulation({ hz: 0 }), { kind: "invalid_value" });
  const sim = await createSimulation();
  refuses(() => sim.spawn({ name: "chase", follow: { ofset: [0, 1, 0] } }), "invalid_value", /no "ofset".*offset/);
  assert.equal(sim.find("chase"), undefined);
});

const ODD = [undefined, null, NaN, -1, 0, 0.5, 1e300, 2 ** 53, "x", true, {}, [], [1, 2], [0, 0, 0], [0, 0, 0, 0], [1e300, -1e300, 1e300], [[0, 0, 0], [0, 0, 0]]];

test("no odd value in any call or any rig's setting breaks a simulation", async () => {
  const attempt = (what, work) => {
    try {
      work();
    } catch (error) {
      assert.equal(error.name, "EvenstepError", `${what}: ${error.stack}`);
    }
  };
  const sim = await createSimulation({ onError: (error) => assert.equal(error.name, "EvenstepError", error.stack) });
  const [play, hero] = [player(sim, 30), sim.spawn()];
  for (const [kind, schema] of Object.entries(RIGS)) {
    for (const [key, value] of Object.keys(schema).flatMap((name) => ODD.map((odd) => [name, odd]))) {
      const node = sim.spawn({ lens: {} });
      attempt(`${kind}.${key}`, () => sim.set(node, { [kind]: { ...("target" in schema && { target: hero }), [key]: value } }));
      play(1 / 30);
      sim.despawn(node);
    }
  }
  const commands = `spawn despawn has find transform worldTransform setTransform reparent list keepOriginNear set teleport correct warp
    warpAll look angles liveShot addTrauma impulse setWalls setVelocity setChannel setAngleChannel receive setOffset setFadeTime
    setShakeScale loadSnapshot restore rollBack keep onStep onFrame`.split(/\s+/);
  const queries = "pose matrix view lens projection ray view2d channel senderTime".split(" ");
  for (const [owner, name] of [...commands.map((each) => [sim, each]), ...queries.map((each) => [sim.frame, each])]) {
    for (const value of ODD) {
      const node = sim.spawn();
      for (const values of [[value], [node, value], [node, value, value], [node, "name", value]]) attempt(name, () => owner[name](...values));
      play(1 / 30);
    }
  }
  const before = sim.steps;
  play(1);
  near(sim.steps - before, 60, 1);
});

test("nothing that is handed out is a view into wasm memory", async () => {
  const sim = await createSimulation();
  const camera = sim.spawn({ lens: {} });
  const frame = sim.tick(0);
  sim.record();
  for (const array of [frame.matrix(camera), frame.view(camera), frame.projection(camera, 1), sim.snapshot().toBytes(), sim.finishRecording()]) {
    assert.notEqual(array.buffer, wasm().memory.buffer);
  }
});

test("10,000 simulations that are disposed do not grow memory, and kept ones do", async () => {
  const churn = async (count, kept) => {
    for (let made = 0; made < count; made++) {
      const sim = await createSimulation({ state: { made } });
      const hero = sim.spawn({ name: "hero" });
      sim.list([hero, sim.spawn({ follow: { target: hero, spring: 2 } })]);
      player(sim, 30)(1 / 30);
      sim.snapshot();
      if (kept) kept.push(sim);
      else sim.dispose();
    }
    return wasm().memory.buffer.byteLength;
  };
  const settled = await churn(100);
  assert.equal(await churn(10_000), settled);
  assert.ok((await churn(500, [])) > settled);
});

test("the wasm module has not grown past 720 kB gzipped, and has no rapier", () => {
  const bytes = readFileSync(new URL("../dist/wasm/evenstep_bg.wasm", import.meta.url));
  assert.ok(gzipSync(bytes).length < 720_000, `it is ${gzipSync(bytes).length}`);
  assert.ok(!bytes.includes("rapier3d"));
});
