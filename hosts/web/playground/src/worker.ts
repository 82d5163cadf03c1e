// The engine runs here, so that no scenario, however heavy, can freeze the page.
import initialise, * as wasm from "../wasm/engine.js";

export interface NamedBytes {
  name: string;
  bytes: Uint8Array;
}

/** A scenario and then the files that it names, or else one or two recordings. */
export interface Programme {
  kind: "scenario" | "recordings";
  files: NamedBytes[];
}

export interface Status {
  step: number;
  lastStep: number;
  hz: number;
  isPaused: boolean;
  isScripted: boolean;
  isDrivable: boolean;
  hasSides: boolean;
  hash: string | undefined;
  finalHash: string | undefined;
  camera: string;
  note: string | undefined;
  /** Where the plotted node is drawn on each side. It is empty after a cut. */
  positions: Float64Array;
}

export interface Failure {
  message: string;
  file?: string;
  line?: number;
  /** The wasm module has stopped, as it does when it runs out of memory. */
  isFatal: boolean;
}

export interface Request {
  id: number;
  name: keyof Calls;
  values: unknown[];
}

export type Reply = { id: number; value: unknown } | { id: number; failure: Failure } | { share: number };

let playing: wasm.Engine | undefined;
let lastReport = 0;

const reply = (message: Reply): void => postMessage(message);

const progress = {
  reach(share: number): void {
    if (performance.now() - lastReport < 50) return;
    lastReport = performance.now();
    reply({ share });
  },
};

function engine(): wasm.Engine {
  if (!playing) throw new Error("nothing is open. Pick a scenario.");
  return playing;
}

function withFiles<T>(files: NamedBytes[], use: (files: wasm.Files) => T): T {
  const all = new wasm.Files();
  for (const { name, bytes } of files) all.add(name, bytes);
  try {
    return use(all);
  } finally {
    all.free();
  }
}

function status(): Status {
  const now = engine().status();
  const { step, hz, hash, camera, note, positions } = now;
  const flags = { isPaused: now.is_paused, isScripted: now.is_scripted, isDrivable: now.is_drivable, hasSides: now.has_sides };
  const copy = { step, hz, hash, camera, note, positions, lastStep: now.last_step, finalHash: now.final_hash, ...flags };
  now.free();
  return copy;
}

const calls = {
  kit: () => ({ shaders: wasm.shaders(), meshes: wasm.meshes(), sky: wasm.sky(), builtIn: wasm.built_in_names() }),
  builtInText: (name: string): string => wasm.built_in_text(name),

  /** What was playing goes on if this fails. */
  play({ kind, files }: Programme): void {
    const opened = withFiles(files, (all) => (kind === "scenario" ? wasm.Engine.of_scenario(all) : wasm.Engine.of_recordings(all)));
    playing?.free();
    playing = opened;
  },

  frame(milliseconds: number, aspect: number, isSplit: boolean): { picture: Float32Array; status: Status } {
    engine().advance(milliseconds);
    return { picture: engine().picture(aspect, isSplit), status: status() };
  },

  stepOnce(): void {
    engine().set_paused(true);
    engine().go_to(status().step + 1, progress);
  },

  setPaused: (isPaused: boolean): void => engine().set_paused(isPaused),
  goTo: (step: number): void => engine().go_to(step, progress),
  restart: (): void => engine().restart(progress),
  setHz: (hz: number | undefined): void => engine().set_hz(hz),
  nextCamera: (): void => engine().next_camera(),
  drive: (throttle: number, steer: number, respawns: boolean): void => engine().drive(throttle, steer, respawns),
  recording: (): Uint8Array => engine().recording(progress),

  verify(files: NamedBytes[], nudges: boolean): { isIdentical: boolean; verdict: string; hash: string } {
    const proof = withFiles(files, (all) => wasm.verify(all, nudges, progress));
    return { isIdentical: proof.is_identical, verdict: proof.verdict, hash: proof.hash };
  },
};

export type Calls = typeof calls;

const loaded = initialise({ module_or_path: new URL("../wasm/engine_bg.wasm", import.meta.url) });

addEventListener("message", async ({ data: { id, name, values } }: MessageEvent<Request>) => {
  try {
    await loaded;
    // Work that ends sooner than a report is due shows no progress.
    lastReport = performance.now();
    reply({ id, value: Reflect.apply(calls[name], undefined, values) });
  } catch (error) {
    const { message, file, line } = error as Failure;
    reply({ id, failure: { message, file, line, isFatal: error instanceof WebAssembly.RuntimeError } });
  }
});
