// @ts-check
// Prints what the package's entry points export, and the declarations that those name, without their comments.
import { readFileSync } from "node:fs";
import { posix } from "node:path";

const DIST = new URL("../dist/", import.meta.url);
const DECLARED = /^(?:export )?(?:declare )?(?:class|interface|type|function|const) (\w+)/;

/** The top-level statements of a module. @type {(file: string) => string[]} */
function statementsOf(file) {
  const text = readFileSync(new URL(`${file}.d.ts`, DIST), "utf8").replaceAll(/\/\*\*.*?\*\//gs, "");
  const lines = text.split("\n").filter((line) => line.trim() !== "" && !line.includes("#private"));
  return lines.join("\n").split(/\n(?=\w)/);
}

/** The module of ours that a statement imports or exports from. @type {(file: string, statement: string) => string | undefined} */
function sourceOf(file, statement) {
  const path = statement.match(/from "(\..*?)\.js"/)?.[1];
  return path && posix.join(posix.dirname(file), path);
}

/** @type {(text: string) => string[]} */
const wordsOf = (text) => text.replaceAll(/".*?"/g, "").match(/\w+/g) ?? [];

/** The statements to list, by module. @type {Map<string, Set<string>>} */
const listed = new Map();

/** Lists a statement, and all that it names. @type {(file: string, statement: string) => void} */
function list(file, statement) {
  const known = listed.get(file) ?? new Set();
  if (known.has(statement)) return;
  listed.set(file, known.add(statement));
  const source = sourceOf(file, statement);
  if (source && statement.includes("*")) listExports(source);
  // A word that comes before a colon or a bracket is the name of a member or a parameter.
  else for (const name of wordsOf(statement.replaceAll(/\w+\??[:(]/g, ""))) listName(source ?? file, name);
}

/** @type {(file: string, name: string) => void} */
function listName(file, name) {
  for (const statement of statementsOf(file)) {
    const source = sourceOf(file, statement);
    if (statement.match(DECLARED)?.[1] === name) list(file, statement);
    else if (source && statement.startsWith("import") && wordsOf(statement).includes(name)) listName(source, name);
  }
}

/** @type {(file: string) => void} */
function listExports(file) {
  for (const statement of statementsOf(file)) if (statement.startsWith("export")) list(file, statement);
}

for (const entry of ["index", "three/index", "react"]) listExports(entry);
for (const file of [...listed.keys()].toSorted()) {
  console.log([`// ${file}`, ...statementsOf(file).filter((statement) => listed.get(file)?.has(statement))].join("\n"));
}
