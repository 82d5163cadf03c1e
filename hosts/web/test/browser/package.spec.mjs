// The tarball, as a user gets it: in an empty folder, with no Rust.
import { expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, createServer } from "vite";
import { hashAt } from "../game.mjs";
import { scratchPath, WEB } from "../support.mjs";
import { addressOf, ANY_PORT, serve, test } from "./support.mjs";

const app = scratchPath("app");
const [, START] = readFileSync(join(WEB, "README.md"), "utf8").match(/```ts\n(.*?)```/s);
const OBJECTS = `import * as THREE from "three";
const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera()];
const kart = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshNormalMaterial());
scene.add(kart);`;
const page = (head) => `<!doctype html><link rel="icon" href="data:,">${head}`;

test.beforeAll(() => {
  mkdirSync(app);
  const npm = (cwd, ...words) => execFileSync("npm", [...words, "--silent"], { cwd, encoding: "utf8" }).trim();
  const tarballs = [".", "./node_modules/three"].map((folder) => `./${npm(WEB, "pack", folder, "--ignore-scripts", "--pack-destination", app)}`);
  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  npm(app, "install", "--offline", ...tarballs);
  writeFileSync(join(app, "index.html"), page('<script type="module" src="./main.js"></script>'));
  writeFileSync(join(app, "main.js"), `${OBJECTS}\nconst renderer = new THREE.WebGLRenderer();\n${START}\nObject.assign(window, { kart, camera });`);
});

test("the README's start runs in Node", () => {
  const renderer = "const renderer = { render() {}, setAnimationLoop(draw) { for (let time = 0; time <= 1010; time += 5) draw(time); } };";
  writeFileSync(join(app, "node.js"), `${OBJECTS}\n${renderer}\n${START}\nconsole.log(kart.matrixWorld.elements[14]);`);
  // The picture is a step behind: 0.99 s at 10 m/s.
  expect(Number(execFileSync(process.execPath, ["node.js"], { cwd: app, env: {} }))).toBeCloseTo(-9.9, 3);
});

const VITE = { configFile: false, root: app, logLevel: "error", server: ANY_PORT };
const SERVERS = {
  "Vite's dev server": async () => (await createServer(VITE)).listen(),
  "a build of Vite's": async () => (await build(VITE), serve(join(app, "dist"))),
};

for (const [name, start] of Object.entries(SERVERS)) {
  test(`the README's start runs from ${name}`, async ({ page: tab }) => {
    const server = await start();
    await tab.goto(addressOf(server));
    await tab.waitForFunction("window.kart?.position.z < -10 && camera.matrixWorld.elements[14] < 0");
    await tab.close();
    await server.close();
  });
}

test("from a plain script, a game has Node's hash at 60, 144 and 240 fps", async ({ page: tab }) => {
  const imports = { three: "./node_modules/three/build/three.module.js", "evenstep/three": "./node_modules/evenstep/dist/three/index.js" };
  const script = 'import { hashAt } from "./game.mjs"; window.hashes = [await hashAt(60), await hashAt(144), await hashAt(240)];';
  copyFileSync(join(WEB, "test/game.mjs"), join(app, "game.mjs"));
  writeFileSync(join(app, "plain.html"), page(`<script type="importmap">${JSON.stringify({ imports })}</script><script type="module">${script}</script>`));
  const server = await serve(app);
  await tab.goto(`${addressOf(server)}plain.html`);
  const hash = await hashAt(60);
  await expect.poll(() => tab.evaluate("window.hashes")).toEqual([hash, hash, hash]);
  await server.close();
});

test("the rapier example draws, and its ball rolls", async ({ page: tab }, info) => {
  const outDir = scratchPath("example");
  await build({ configFile: false, root: join(WEB, "examples"), logLevel: "error", build: { outDir } });
  const server = await serve(outDir);
  await tab.goto(addressOf(server));
  const before = await tab.locator("canvas").screenshot();
  await tab.keyboard.down("ArrowUp");
  await tab.waitForTimeout(2000);
  expect((await tab.screenshot({ path: info.outputPath("yard.png") })).equals(before)).toBe(false);
  await server.close();
});
