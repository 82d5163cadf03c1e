import { Engine } from "./engine.js";
import { loadWasm } from "./load.js";
import { OPTION_KEYS, type Options } from "./runner.js";
import { fields, finite, whole } from "./values.js";
import { Core } from "./wasm/evenstep.js";

/** Loads the wasm module if need be, and has `wrap` make a simulation of a new engine. */
export async function create<T>(options: Options<unknown, unknown>, wrap: (engine: Engine) => T): Promise<T> {
  const { hz = 60, seed = 0, localNodes = 0 } = fields(options, "a simulation", OPTION_KEYS);
  await loadWasm();
  const core = new Core(finite(hz, "hz"), whole(seed, "seed", Number.MAX_SAFE_INTEGER), whole(localNodes, "localNodes"));
  const engine = new Engine(core);
  try {
    return wrap(engine);
  } catch (error) {
    engine.dispose();
    throw error;
  }
}
