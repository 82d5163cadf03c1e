// A game that runs in Node and in the browser. Its turret aims by three's own `lookAt`, which reads `matrixWorld`.
import { createSimulation, math } from "evenstep/three";
import { Object3D, PerspectiveCamera, Scene, Vector3 } from "three";

export async function buildGame(sin = math.sin) {
  const [scene, kart, turret, drone, camera] = [new Scene(), new Object3D(), new Object3D(), new Object3D(), new PerspectiveCamera()];
  Object.entries({ kart, turret, drone, camera }).forEach(([name, object]) => (object.name = name));
  scene.add(kart.add(turret), drone, camera);
  turret.position.y = 1;
  const sim = await createSimulation({ hz: 50, seed: 7, state: { range: 0 } });
  for (const object of [kart, turret, drone]) sim.add(object);
  sim.add(camera, { follow: { target: kart, offset: [0, 2, 6], spring: 2 }, lookAt: kart });
  sim.onStep(({ dt, time, random }) => {
    turret.lookAt(drone.getWorldPosition(new Vector3()));
    sim.state.range += new Vector3().setFromMatrixPosition(turret.matrixWorld).length();
    kart.position.z -= 10 * dt;
    drone.position.set(5 * sin(time), 3 + random(), -9 * time);
  });
  return sim;
}

export async function hashAt(fps, sin) {
  const sim = await buildGame(sin);
  for (let frame = 0; sim.steps < 200; frame++) sim.tick((1000 * frame) / fps);
  const hash = sim.hash();
  sim.dispose();
  return hash;
}
