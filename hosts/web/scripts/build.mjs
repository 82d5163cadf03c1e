// @ts-check
// Builds the two wasm modules, the package in dist, and the playground in playground/dist.
// With --if-missing it builds only a module that is not there, and not the playground's site.
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, cpSync, existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const onlyMissing = process.argv.includes("--if-missing");
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** @type {(command: string, ...rest: string[]) => void} */
const run = (command, ...rest) => void execFileSync(command, rest, { stdio: "inherit" });

/** @type {(rustc: string) => boolean} */
function hasTarget(rustc) {
  const asked = spawnSync(rustc, ["--print", "target-libdir", "--target", TARGET], { encoding: "utf8" });
  return asked.status === 0 && existsSync(asked.stdout.trim());
}

/** Puts a Rust that can build for wasm on the path: the usual one, or else the one that `.ci/cross-rust` installs. */
function findRust() {
  if (hasTarget("rustc")) return;
  const spare = join(process.env["XDG_CACHE_HOME"] ?? join(homedir(), ".cache"), "evenstep", "rust-1.94.0", "bin");
  if (!hasTarget(join(spare, "rustc"))) {
    console.error(`The build needs Rust 1.94 or later, with its ${TARGET} target. Install that by one of:

  rustup target add ${TARGET}
  ../../.ci/cross-rust     # installs one with micromamba, where there is no rustup`);
    process.exit(1);
  }
  process.env["PATH"] = spare + delimiter + process.env["PATH"];
}

/** @type {(crate: string, folder: string, name: string, flags?: string[]) => void} */
function buildModule(crate, folder, name, flags = []) {
  if (onlyMissing && existsSync(join(folder, `${name}_bg.wasm`))) return;
  findRust();
  const cargo = ["--locked", "--target-dir", "target", "--package"];
  run("cargo", "build", ...cargo, crate, "--release", "--target", TARGET, ...flags);
  const module = join("target", TARGET, "release", `${crate.replaceAll("-", "_")}.wasm`);
  run("cargo", "run", "--quiet", ...cargo, "evenstep-bindgen", "--", module, folder, name);
}

// Most of the package's module saves and loads state. Less inlining shrinks that, and the hot loops are always inlined.
const LESS_INLINING = ["-Cllvm-args=-inline-threshold=15", "-Cllvm-args=-inlinehint-threshold=30"];
buildModule("evenstep-bindings", "src/wasm", "evenstep", ["--config", `target.${TARGET}.rustflags=${JSON.stringify(LESS_INLINING)}`]);
buildModule("evenstep-playground", "playground/wasm", "engine");

rmSync("dist", { recursive: true, force: true });
run(process.execPath, "node_modules/typescript/bin/tsc");
cpSync("src/wasm", "dist/wasm", { recursive: true });
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(join("../..", licence), join("dist", licence));
run(process.execPath, "node_modules/typescript/bin/tsc", "--project", "examples");
if (!onlyMissing) run(process.execPath, "node_modules/vite/bin/vite.js", "build", "playground");
