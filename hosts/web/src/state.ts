import { decode, encode, type Foreign } from "./encoding.js";
import type { Engine } from "./engine.js";
import { EvenstepError, invalid } from "./error.js";
import { callable, isObject, text } from "./values.js";

/** State that is not plain data, such as a physics world. */
export interface Kept<T> {
  /** Gives it as plain data or bytes. */
  save(): T;
  load(saved: T): void;
}

/** Tells a kept part from a field of the state. */
const KEPT = "kept ";

/** Moves the game's own state into the wasm module and back. */
export class GameState {
  readonly #engine: Engine;
  readonly #fields: object;
  readonly #foreign: Foreign;
  readonly #kept = new Map<string, Kept<unknown>>();

  constructor(engine: Engine, fields: object, foreign: Foreign) {
    this.#engine = engine;
    this.#fields = fields;
    this.#foreign = foreign;
  }

  keep(name: string, kept: Kept<unknown>): void {
    if (!isObject(kept)) throw invalid("what is kept", "an object with save and load");
    callable(kept.save, "save");
    callable(kept.load, "load");
    this.#kept.set(KEPT + text(name, "the name"), kept);
  }

  store(): void {
    const own = Object.entries(this.#fields).map(([key, value]) => [key, encode(value, `state.${key}`, this.#foreign)]);
    const kept = Array.from(this.#kept, ([key, part]) => [key, encode(part.save(), key, this.#foreign)]);
    this.#engine.core.set_state([...own, ...kept].flat());
  }

  /** It changes nothing unless every part can be decoded. */
  fetch(): void {
    const texts = this.#engine.core.state();
    const parts = new Map<string, unknown>();
    for (let place = 0; place < texts.length; place += 2) {
      try {
        parts.set(texts[place], decode(texts[place + 1], this.#foreign));
      } catch (cause) {
        throw new EvenstepError("damaged", `the snapshot's state.${texts[place]} cannot be read: ${String(cause)}`);
      }
    }
    for (const key of Object.keys(this.#fields)) if (!parts.has(key)) Reflect.deleteProperty(this.#fields, key);
    for (const [key, value] of parts) {
      if (key.startsWith(KEPT)) this.#kept.get(key)?.load(value);
      // Defined and not assigned, since a stranger's save may have a field called __proto__.
      else Object.defineProperty(this.#fields, key, { value, writable: true, enumerable: true, configurable: true });
    }
  }
}
