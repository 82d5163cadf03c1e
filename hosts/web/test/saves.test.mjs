import assert from "node:assert/strict";
import { test } from "node:test";
import { Button, createSimulation, verify } from "evenstep/three";
import * as THREE from "three";
import { near, player, refuses } from "./support.mjs";

/** Every third step fires a bullet, and the coin is taken in step 5. */
async function build(order = ["hero", "coin"]) {
  const [sim, scene] = [await createSimulation({ hz: 50, state: { bullets: [] } }), new THREE.Scene()];
  const create = (name) => {
    const object = Object.assign(new THREE.Mesh(new THREE.BoxGeometry()), { name });
    scene.add(object);
    return object;
  };
  const { hero, coin } = Object.fromEntries(order.map((name) => [name, sim.add(create(name), { solid: name === "hero" })]));
  sim.onStep(({ number }) => {
    for (const object of [hero, ...sim.state.bullets]) object.position.x += 1;
    if (number % 3 === 0) sim.state.bullets.push(sim.add(create("bullet")));
    if (number === 5) sim.remove(coin.removeFromParent());
  });
  const run = (steps) => Array.from({ length: steps }, () => sim.step());
  const seen = () => scene.children.map(({ name, position }) => `${name} ${position.x}`).toSorted();
  return { sim, scene, hero, create, run, seen };
}

test("a save comes back with its bullets and without its coin, whatever the order of adding", async () => {
  const [saved, fresh] = [await build(), await build(["coin", "hero"])];
  saved.run(7);
  fresh.sim.restore(fresh.sim.loadSnapshot(saved.sim.snapshot().toBytes(), { create: fresh.create }));
  assert.deepEqual(fresh.seen(), ["bullet 1", "bullet 4", "hero 7"]);
  for (const game of [saved, fresh]) game.run(5);
  assert.equal(fresh.sim.hash(), saved.sim.hash());
  player(fresh.sim)(0.2);
  near(fresh.sim.state.bullets[0].matrixWorld.elements[12], 18);
  fresh.sim.set(fresh.hero, { solid: false });
  assert.equal(fresh.sim.engine.core.find("hero's box"), -1);
});

test("a save with a node that gets no object is refused by name, and changes nothing", async () => {
  const [saved, fresh] = [await build(), await build()];
  saved.run(7);
  const [bytes, hash, seen] = [saved.sim.snapshot().toBytes(), fresh.sim.hash(), fresh.seen()];
  const once = [fresh.create];
  for (const options of [{}, { create: (name) => once.pop()?.(name) }]) {
    refuses(() => fresh.sim.restore(fresh.sim.loadSnapshot(bytes, options)), "wrong_scene", /"bullet"/);
    assert.deepEqual([fresh.sim.hash(), fresh.seen()], [hash, seen]);
  }
});

test("a snapshot brings back its own object, when another has had its node's id since", async () => {
  const { sim, run, seen } = await build();
  const start = sim.snapshot();
  run(4);
  const [later, [bullet], bytes] = [sim.snapshot(), sim.state.bullets, sim.snapshot().toBytes()];
  sim.restore(start);
  run(4);
  sim.restore(sim.loadSnapshot(bytes));
  sim.restore(later);
  assert.deepEqual([seen(), sim.state.bullets[0] === bullet], [["bullet 1", "coin 0", "hero 4"], true]);
});

test("a newcomer's slips are named", async () => {
  const { sim, hero, create } = await build();
  refuses(() => sim.set(hero, { follow: hero }), "invalid_value", /target/);
  sim.state.bullets.push(create("stray"));
  refuses(() => sim.hash(), "state", /state\.bullets\.0 is not in the simulation/);
  sim.onStep(async () => {});
  refuses(() => sim.step(), "invalid_value", /async/);
  await assert.rejects(verify(build, { steps: 1 }), /a simulation/);
  const { input } = await createSimulation({ input: { jump: new Button() } });
  assert.throws(() => (input.jump = true), /jump/);
});

test("a shake with no amplitude still shakes", async () => {
  const sim = await createSimulation();
  const camera = sim.add(new THREE.PerspectiveCamera(), { shake: { trauma: 0, decay: 1.5 } });
  const sway = (play = player(sim)) => Math.max(...play(0.2, () => Math.abs(camera.matrixWorld.elements[12])));
  assert.equal(sway(), 0);
  sim.addTrauma(camera, 1);
  assert.ok(sway() > 0.01);
});
