// Files that come in by a drop or a choice, and the one that goes out.
import { button, input } from "./page.js";
import type { NamedBytes, Programme } from "./worker.js";

const MOST_MEGABYTES = 256;

export function listenForFiles(open: (files: File[]) => void): void {
  const chooser = input("files");
  button("open").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    if (chooser.files?.length) open([...chooser.files]);
    chooser.value = "";
  });
  for (const kind of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", kind === "dragover");
      if (kind === "drop") open([...event.dataTransfer.files]);
    });
  }
}

export async function programmeOf(chosen: File[]): Promise<Programme> {
  if (chosen.reduce((size, file) => size + file.size, 0) > MOST_MEGABYTES * 2 ** 20) {
    throw new Error(`The playground opens at most ${MOST_MEGABYTES} MB. Use evenstep-viewer for more.`);
  }
  const read = async (file: File): Promise<NamedBytes> => ({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
  const files = await Promise.all(chosen.map(read));
  const scenarios = files.filter(({ name }) => /\.toml$/i.test(name));
  if (scenarios.length === 1) return { kind: "scenario", files: [...new Set([...scenarios, ...files])] };
  if (scenarios.length === 0 && files.length <= 2) return { kind: "recordings", files };
  throw new Error("Open one .toml scenario with the files that it names, or one or two recordings.");
}

export function download(name: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
