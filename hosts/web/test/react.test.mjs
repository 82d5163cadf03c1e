import assert from "node:assert/strict";
import { test } from "node:test";
import { createRequire } from "node:module";
import { SimulationProvider, useSimulation, useSmooth, useStep } from "evenstep/react";
import { act, createElement, StrictMode, useRef } from "react";
import { gaps, near } from "./support.mjs";

globalThis.IS_REACT_ACT_ENVIRONMENT = true;
const { create } = createRequire(import.meta.url)("@react-three/test-renderer").default;

test("under strict mode a kart steps once, is drawn evenly, and leaves nothing behind", async () => {
  const seen = {};
  function Kart({ speed }) {
    const kart = useRef(null);
    Object.assign(seen, { sim: useSimulation(), kart });
    useSmooth(kart);
    useStep(({ dt }) => (kart.current.position.x += speed * dt));
    return createElement("mesh", { ref: kart });
  }
  const app = (kart, props) => createElement(StrictMode, null, createElement(SimulationProvider, { hz: 50, ...props }, kart && createElement(Kart, kart)));
  const renderer = await create(app({ speed: 10 }));
  while (!seen.sim) await act(() => new Promise((resume) => setTimeout(resume, 10)));
  const [sim, kart] = [seen.sim, seen.kart.current];
  const assertGaps = async (gap) => {
    const path = [];
    for (let frame = 0; frame < 40; frame++) {
      await renderer.advanceFrames(1, 0.005);
      path.push(kart.matrixWorld.elements[12]);
    }
    for (const each of gaps(path.slice(10))) near(each, gap);
  };
  await assertGaps(0.05);
  await renderer.update(app({ speed: 20 }));
  await assertGaps(0.1);
  await renderer.update(app({ speed: 20 }, { paused: true }));
  await assertGaps(0);
  assert.equal(sim.has(kart), true);
  await renderer.update(app(null));
  assert.equal(sim.has(kart), false);
  await renderer.unmount();
  assert.equal(sim.isDisposed, true);
});
