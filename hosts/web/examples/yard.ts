// A ball and some crates in a world of rapier's, which the game keeps, with a camera that stays out of the walls.
import RAPIER from "@dimforge/rapier3d-deterministic-compat";
import { createSimulation, type Simulation } from "evenstep/three";
import * as THREE from "three";

export interface Yard {
  sim: Simulation<{ forward: number; right: number }>;
  scene: THREE.Scene;
  camera: THREE.PerspectiveCamera;
}

type Triple = [number, number, number];

const loaded = RAPIER.init();

export async function buildYard(): Promise<Yard> {
  await loaded;
  const sim = await createSimulation({ hz: 30, input: { forward: 0, right: 0 } });
  const scene = new THREE.Scene().add(new THREE.HemisphereLight("white", "#445", 3));
  let world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  // By handle, since loading a snapshot makes a new world.
  const meshes = new Map<RAPIER.RigidBodyHandle, THREE.Mesh>();

  function place(geometry: THREE.BufferGeometry, shape: RAPIER.ColliderDesc, at: Triple, color: string, moves: boolean): THREE.Mesh {
    const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color, flatShading: true }));
    const body = world.createRigidBody((moves ? RAPIER.RigidBodyDesc.dynamic() : RAPIER.RigidBodyDesc.fixed()).setTranslation(...at));
    world.createCollider(shape, body);
    mesh.position.set(...at);
    scene.add(mesh);
    if (moves) meshes.set(body.handle, sim.add(mesh));
    return mesh;
  }

  function box([x, y, z]: Triple, at: Triple, color: string, moves: boolean): void {
    place(new THREE.BoxGeometry(x, y, z), RAPIER.ColliderDesc.cuboid(x / 2, y / 2, z / 2), at, color, moves);
  }

  const ball = place(new THREE.IcosahedronGeometry(0.5, 1), RAPIER.ColliderDesc.ball(0.5), [0, 0.5, 4], "#4fd6ff", true);
  const [ballHandle] = meshes.keys();
  box([30, 1, 30], [0, -0.5, 0], "#5a7d5a", false);
  for (const side of [-1, 1]) {
    box([1, 5, 30], [10 * side, 2.5, 0], "#99a", false);
    box([30, 5, 1], [0, 2.5, 10 * side], "#aab", false);
  }
  for (let crate = 0; crate < 9; crate++) box([1, 1, 1], [1.1 * ((crate % 3) - 1), 0.5 + Math.floor(crate / 3), -3], "#ff9d42", true);

  const camera = sim.add(new THREE.PerspectiveCamera(60), {
    orbit: { target: ball, distance: 8, angles: [0, 0.4], facing: true, spring: 3 },
    avoid: { radius: 0.3 },
  });

  sim.onStep(({ dt, input }) => {
    world.getRigidBody(ballHandle).applyImpulse({ x: 4 * dt * input.right, y: 0, z: -4 * dt * input.forward }, true);
    world.timestep = dt;
    world.step();
    for (const [handle, mesh] of meshes) {
      mesh.position.copy(world.getRigidBody(handle).translation());
      mesh.quaternion.copy(world.getRigidBody(handle).rotation());
    }
  });

  sim.keep("rapier", {
    save: () => world.takeSnapshot(),
    load(bytes) {
      world.free();
      world = RAPIER.World.restoreSnapshot(bytes);
    },
  });

  sim.setWalls({
    cast(centre, radius, direction, reach) {
      const [from, along, turn] = [new THREE.Vector3(...centre), new THREE.Vector3(...direction), new THREE.Quaternion()];
      return world.castShape(from, turn, along, new RAPIER.Ball(radius), 0, reach, true, RAPIER.QueryFilterFlags.ONLY_FIXED)?.time_of_impact;
    },
  });

  return { sim, scene, camera };
}
