// Input, which frames write and steps read.
import { finite } from "./values.js";

/** What one step sees of a `Button`. */
export interface ButtonState {
  readonly isHeld: boolean;
  readonly wasPressed: boolean;
  readonly wasReleased: boolean;
  readonly presses: number;
  readonly releases: number;
}

/** A key or a button. A step sees each press and release once, even of a tap between two steps. */
export class Button {
  #isHeld = false;
  #presses = 0;
  #releases = 0;

  /** Call it for each key event. A key's repeats are not presses. */
  set(isDown: boolean): void {
    if (isDown && !this.#isHeld) this.#presses += 1;
    if (!isDown && this.#isHeld) this.#releases += 1;
    this.#isHeld = Boolean(isDown);
  }

  /** @internal */
  take(): ButtonState {
    const [presses, releases] = [this.#presses, this.#releases];
    this.#presses = this.#releases = 0;
    return { isHeld: this.#isHeld, wasPressed: presses > 0, wasReleased: releases > 0, presses, releases };
  }
}

/** The movement of a mouse or a wheel. A step sees the sum since the last step, as `[x, y]`. */
export class Delta {
  #sum: [number, number] = [0, 0];

  add(x: number, y: number): void {
    this.#sum = [this.#sum[0] + finite(x, "a delta's x"), this.#sum[1] + finite(y, "a delta's y")];
  }

  /** @internal */
  take(): readonly [number, number] {
    const sum = this.#sum;
    this.#sum = [0, 0];
    return sum;
  }
}

/** Packets or orders, as plain data. A step sees each once, in order. */
export class Messages<T> {
  #waiting: T[] = [];

  send(message: T): void {
    this.#waiting.push(message);
  }

  /** @internal */
  take(): readonly T[] {
    return this.#waiting.splice(0);
  }
}

/** What a step sees of the input. It is plain data, so it can be kept, sent, and handed to `step` again. */
export type StepInput<I> = {
  readonly [Key in keyof I]: I[Key] extends Button
    ? ButtonState
    : I[Key] extends Delta
      ? readonly [x: number, y: number]
      : I[Key] extends Messages<infer T>
        ? readonly T[]
        : I[Key];
};

function isEvent(field: unknown): field is Button | Delta | Messages<unknown> {
  return field instanceof Button || field instanceof Delta || field instanceof Messages;
}

/** Makes `input.jump = true` throw, where it would put a boolean in place of a `Button`. */
export function lockEvents(input: object): void {
  for (const [key, field] of Object.entries(input)) if (isEvent(field)) Object.defineProperty(input, key, { writable: false });
}

export function takeInput<I extends object>(input: I): StepInput<I> {
  const taken = Object.entries(input).map(([key, field]) => [key, isEvent(field) ? field.take() : field]);
  return Object.fromEntries(taken) as StepInput<I>;
}
