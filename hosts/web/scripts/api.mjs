// @ts-check
// Prints the declarations that the package's entry points reach, without their comments.
import { readFileSync } from "node:fs";
import { posix } from "node:path";

const DIST = new URL("../dist/", import.meta.url);
/** @type {Map<string, string[]>} */
const listings = new Map();
const files = new Set(["index", "three/index", "react"]);

for (const file of files) {
  const text = readFileSync(new URL(`${file}.d.ts`, DIST), "utf8").replaceAll(/\/\*\*.*?\*\//gs, "");
  for (const [, path] of text.matchAll(/from "(\..*?)\.js"/g)) files.add(posix.join(posix.dirname(file), path));
  listings.set(file, text.split("\n").filter((line) => line.trim() !== "" && !/^(import |export \{\};|\s*#private)/.test(line)));
}

for (const file of [...files].toSorted()) console.log([`// ${file}`, ...(listings.get(file) ?? [])].join("\n"));
