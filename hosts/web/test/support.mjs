import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const WEB = fileURLToPath(new URL("..", import.meta.url));

export function near(actual, expected, within = 1e-4) {
  const [ours, theirs] = [actual, expected].map((value) => (typeof value === "number" ? [value] : [...value]));
  assert.equal(ours.length, theirs.length);
  assert.ok(ours.every((part, place) => Math.abs(part - theirs[place]) <= within), `${ours} is not near ${theirs}`);
}

export function refuses(work, kind, words = /./) {
  assert.throws(work, (error) => {
    assert.ok(error instanceof Error, String(error));
    assert.equal(error.kind, kind, error.message);
    assert.match(error.message, words);
    return true;
  });
}

/** Gives what plays a simulation for some seconds, and returns what `look` saw in each frame. */
export function player(sim, fps = 200) {
  let frames = 0;
  sim.tick(0);
  return (seconds, look = () => {}) => Array.from({ length: Math.round(seconds * fps) }, () => look(sim.tick((1000 * ++frames) / fps)));
}

export const gaps = (values) => values.slice(1).map((value, place) => value - values[place]);

let scratch;

export function scratchPath(name) {
  if (!scratch) {
    scratch = mkdtempSync(join(tmpdir(), "evenstep-"));
    process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  }
  return join(scratch, name);
}

export function scratchFile(name, content) {
  writeFileSync(scratchPath(name), content);
  return scratchPath(name);
}

let programPath = process.env.EVENSTEP;

/** Runs the native program with --json. It is built first, unless EVENSTEP names it. */
export function program(...words) {
  if (!programPath) {
    execFileSync("cargo", ["build", "--quiet", "--release"], { cwd: join(WEB, "../.."), stdio: "inherit" });
    programPath = join(WEB, "../../target/release/evenstep");
  }
  const { status, stdout, stderr } = spawnSync(programPath, [...words, "--json"], { encoding: "utf8" });
  assert.ok(stdout, stderr);
  return { ...JSON.parse(stdout), status };
}
