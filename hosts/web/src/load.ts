import { EvenstepError } from "./error.js";
import initialise, { type InitOutput } from "./wasm/evenstep.js";

let loading: Promise<InitOutput> | undefined;
let loaded: InitOutput | undefined;

interface FileReader {
  readFile(url: URL): Promise<BufferSource>;
}

/** Node's `fetch` does not read files. Asking `process` for the module keeps an import of it away from bundlers. */
function ownModule(): Promise<BufferSource> | URL {
  const url = new URL("./wasm/evenstep_bg.wasm", import.meta.url);
  const { process } = globalThis as { process?: { getBuiltinModule?(name: string): unknown } };
  const files = url.protocol === "file:" && (process?.getBuiltinModule?.("node:fs/promises") as FileReader | undefined);
  return files ? files.readFile(url) : url;
}

/**
 * Loads the wasm module, once. `createSimulation` does this, so call it only to use `math` first, or to give the module
 * yourself where it is not served from beside the package's scripts.
 */
export async function loadWasm(module?: string | URL | Response | BufferSource): Promise<void> {
  try {
    loading ??= initialise({ module_or_path: module ?? ownModule() });
    loaded = await loading;
  } catch (cause) {
    loading = undefined;
    throw new EvenstepError("io", `evenstep's wasm module could not be loaded: ${String(cause)}`);
  }
}

export function wasm(): InitOutput {
  if (!loaded) throw new EvenstepError("unavailable", "evenstep is not loaded yet. Await createSimulation or loadWasm.");
  return loaded;
}
