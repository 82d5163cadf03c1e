import { Color, WebGLRenderer } from "three";
import { buildYard } from "./yard.js";

const { sim, scene, camera } = await buildYard();
const renderer = new WebGLRenderer({ antialias: true });
document.body.append(renderer.domElement);
scene.background = new Color("#a8c8e8");

function resize(): void {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}

const held = new Set<string>();

function onKey({ type, code, repeat }: KeyboardEvent): void {
  if (type === "keydown") held.add(code);
  else held.delete(code);
  if (type === "keydown" && code === "KeyI" && !repeat) sim.interpolation = !sim.interpolation;
  sim.input.forward = Number(held.has("ArrowUp")) - Number(held.has("ArrowDown"));
  sim.input.right = Number(held.has("ArrowRight")) - Number(held.has("ArrowLeft"));
}

resize();
addEventListener("resize", resize);
addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (buttons) sim.look(camera, -movementX / 200, -movementY / 200);
});

renderer.setAnimationLoop((time) => {
  sim.tick(time);
  renderer.render(scene, camera);
});
