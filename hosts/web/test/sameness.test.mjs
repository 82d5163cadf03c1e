import assert from "node:assert/strict";
import { test } from "node:test";
import { createSimulation, math, verify } from "evenstep";
import { buildGame, hashAt } from "./game.mjs";
import { gaps, player, program, refuses, scratchFile } from "./support.mjs";

async function build(state = { score: 0 }) {
  const sim = await createSimulation({ hz: 50, seed: 1, input: { speed: 10 }, state });
  const kart = sim.spawn({ name: "kart" });
  sim.onStep(({ dt, input, random }) => {
    sim.setTransform(kart, { position: [sim.transform(kart).position[0] + input.speed * dt, 0, 0] });
    sim.state.score += random();
  });
  return sim;
}

test("a game that uses lookAt has one hash at any frame rate, and another game has another", async () => {
  const hashes = await Promise.all([60, 144, 240].map((fps) => hashAt(fps)));
  assert.equal(new Set(hashes).size, 1);
  assert.notEqual(await hashAt(60, (angle) => math.sin(angle) * (1 + 2 ** -52)), hashes[0]);
});

test("verify passes a sound game, and names a nudged node", async () => {
  assert.equal((await verify(() => buildGame(), { steps: 100 })).isIdentical, true);
  const { first } = await verify(() => build(), { steps: 100, nudge: { step: 40, node: "kart" } });
  assert.deepEqual([first.step, first.node], [40, "kart"]);
});

test("verify finds a frame that changes the state", async () => {
  const leaky = async () => {
    const sim = await build({ score: 0, frames: 0 });
    sim.onFrame(() => (sim.state.frames += 1));
    return sim;
  };
  const verdict = await verify(leaky, { steps: 10 });
  assert.equal(verdict.isIdentical, false);
  assert.equal(verdict.first.field, "state.frames");
});

test("a snapshot's bytes bring back every kind of plain data, and what is kept", async () => {
  const state = () => ({ score: -0, odd: [NaN, undefined, 5n], map: new Map([[1, new Set(["a"])]]), grid: Int16Array.of(1, -2), $: { $: 1 } });
  const [sim, other] = [await build(state()), await build()];
  const world = { own: 4, other: 0 };
  sim.keep("world", { save: () => world.own, load: () => {} });
  other.keep("world", { save: () => world.other, load: (saved) => (world.other = saved) });
  assert.notEqual(other.hash(), sim.hash());
  other.restore(other.loadSnapshot(sim.snapshot().toBytes()));
  assert.deepEqual([other.state, world.other, other.hash()], [state(), 4, sim.hash()]);
});

test("a damaged save is refused, and changes nothing", async () => {
  const sim = await build();
  const [bytes, hash] = [sim.snapshot().toBytes(), sim.hash()];
  for (let place = 0; place < bytes.length; place++) {
    assert.throws(() => sim.loadSnapshot(bytes.with(place, bytes[place] ^ 0x40)), { name: "EvenstepError" });
    assert.throws(() => sim.loadSnapshot(bytes.subarray(0, place)), { name: "EvenstepError" });
  }
  assert.equal(sim.hash(), hash);
});

test("a rollback ends as if the input had come in time, and the picture does not jump", async () => {
  const [late, prompt] = [await build(), await build()];
  const [kart, play] = [late.find("kart"), player(late)];
  play(0.1);
  const snapshot = late.snapshot();
  const before = play(0.1, (frame) => frame.pose(kart).position[0]);
  const guessed = late.hash();
  const reruns = [];
  late.onStep(({ isRerun }) => reruns.push(isRerun));
  late.rollBack(snapshot);
  for (let step = 0; step < 5; step++) late.step({ speed: 20 });
  for (let step = 0; step < 10; step++) prompt.step({ speed: step < 5 ? 10 : 20 });
  assert.equal(late.hash(), prompt.hash());
  assert.notEqual(late.hash(), guessed);
  assert.ok(gaps([...before, ...play(0.02, (frame) => frame.pose(kart).position[0])]).every((gap) => gap < 0.15));
  assert.deepEqual(reruns, [true, true, true, true, true, false]);
});

test("state that cannot be saved is refused by its path", async () => {
  const sim = await build({ score: 0, hero: { onHit: () => {} } });
  refuses(() => sim.hash(), "state", /state\.hero\.onHit/);
  sim.state.hero = sim.state;
  refuses(() => sim.snapshot(), "state", /holds itself/);
});

test("evenstep diff reads recordings, and finds the step at which they part", async () => {
  const record = async (name, fps, swervesAt) => {
    const sim = await build();
    const kart = sim.find("kart");
    sim.onStep(({ number }) => number === swervesAt && sim.teleport(kart, [0, 1, 0]));
    sim.record();
    player(sim, fps)(1);
    return scratchFile(name, sim.finishRecording());
  };
  const first = await record("first.rec", 200);
  assert.equal(program("diff", first, await record("same.rec", 25)).status, 0);
  const parted = program("diff", first, await record("parted.rec", 200, 30));
  assert.deepEqual([parted.status, parted.first.step, parted.first.node], [1, 30, "kart"]);
});
