import { encode } from "./encoding.js";
import type { Engine } from "./engine.js";
import { EvenstepError, invalid } from "./error.js";
import { Frame } from "./frame.js";
import type { Host } from "./host.js";
import { lockEvents, takeInput, type StepInput } from "./input.js";
import { GameState } from "./state.js";
import { callable, finite, isObject, whole } from "./values.js";

/** What a simulation is created with. */
export interface Options<I, S> {
  /** Steps a second. The default is 60. */
  hz?: number;
  /** Starts the generator of `step.random`. */
  seed?: number;
  /** The fields of `sim.input`: numbers, booleans, and `Button`s, `Delta`s and `Messages`. */
  input?: I;
  /** The game's own state, as plain data. It becomes `sim.state`, and is in hashes, snapshots and recordings. */
  state?: S;
  /** How many nodes may be local: outside the hash, as one player's camera is in a networked game. */
  localNodes?: number;
  /** The most steps in one frame. By default it is 0.25 s of them, and the rest of the time is dropped. */
  maxSteps?: number;
  /** Snaps frame times to whole periods of the display, of an estimated rate or of this one. */
  pacing?: boolean | number;
  /** Is given what steps throw. Without it, `tick` throws the first such error once its frame is drawn. */
  onError?: (error: unknown) => void;
}

export const OPTION_KEYS = ["hz", "seed", "input", "state", "localNodes", "maxSteps", "pacing", "onError"];

/** One fixed step. */
export interface Step<I> {
  /** Counted from 1. */
  readonly number: number;
  /** The simulation time at its end, and its length, in seconds. */
  readonly time: number;
  readonly dt: number;
  readonly input: StepInput<I>;
  /** Whether a rollback is running it again, so that its sounds have been played already. */
  readonly isRerun: boolean;
  /** From 0 up to 1, by a generator that is part of the state. */
  readonly random: () => number;
  /** Freezes the picture after this step, while shake goes on. */
  readonly hitStop: (seconds: number) => void;
  /** Plays the next steps at this share of the speed, for this long. */
  readonly slowMotion: (scale: number, seconds: number) => void;
}

function listen<T>(listeners: Set<{ call: T }>, call: T): () => void {
  const listener = { call: callable(call, "the callback") };
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** What follows an `await` would run between steps, at a time that depends on the frame rate. */
function refuseAsync(result: unknown): void {
  if (result instanceof Promise) throw invalid("a step's callback", "a plain function, and not an async one");
}

/** The clock and the steps of a simulation. */
export class Runner<N, I extends object, S extends object> {
  /** Write events into it as they come. The next step takes them. */
  readonly input: I;
  /** The game's own state. Going back to a snapshot replaces its fields, so do not keep references to those. */
  readonly state: S;
  /** The frame that was last drawn. */
  readonly frame: Frame<N>;

  /** @internal */
  readonly engine: Engine;
  /** @internal */
  readonly host: Host<N>;
  /** @internal */
  readonly game: GameState;
  /** @internal */
  isRecording = false;

  readonly #onError: ((error: unknown) => void) | undefined;
  readonly #stepListeners = new Set<{ call: (step: Step<I>) => void }>();
  readonly #frameListeners = new Set<{ call: (frame: Frame<N>) => void }>();
  #lastNanoseconds: number | undefined;
  #isRunning = false;
  #isToBeDisposed = false;

  /** @internal */
  constructor(engine: Engine, host: Host<N>, options: Options<I, S>) {
    this.engine = engine;
    this.host = host;
    this.input = options.input ?? ({} as I);
    this.state = options.state ?? ({} as S);
    if (!isObject(this.input) || !isObject(this.state)) throw invalid("input and state", "objects");
    lockEvents(this.input);
    this.frame = new Frame(engine, host);
    this.game = new GameState(engine, this.state, host);
    this.#onError = options.onError && callable(options.onError, "onError");
    const { maxSteps, pacing = false } = options;
    if (maxSteps !== undefined) engine.core.set_max_steps(whole(maxSteps, "maxSteps"));
    engine.core.set_pacing(pacing !== false, typeof pacing === "boolean" ? undefined : finite(pacing, "pacing"));
  }

  /** Has a function run in every step, before the rigs. Gives what removes it. */
  onStep(callback: (step: Step<I>) => void): () => void {
    return listen(this.#stepListeners, callback);
  }

  /** Has a function run after every frame is drawn. `verify` runs it too, so it finds one that changes the state. */
  onFrame(callback: (frame: Frame<N>) => void): () => void {
    return listen(this.#frameListeners, callback);
  }

  /**
   * Runs the steps that are due, which may be none, and draws. Call it once a frame with the time in milliseconds, as
   * `requestAnimationFrame` gives it. The first call only starts the clock.
   */
  tick(milliseconds: number): Frame<N> {
    const now = Math.round(finite(milliseconds, "the time, in milliseconds,") * 1e6);
    this.#run("tick", () => {
      const elapsed = now - (this.#lastNanoseconds ?? now);
      this.#lastNanoseconds = now;
      this.engine.core.begin_frame(elapsed);
      while (!this.#isToBeDisposed && this.engine.core.take_due_step()) this.#step(takeInput(this.input));
      this.#draw();
    });
    return this.frame;
  }

  /** Runs one step now, whatever the clock says. To run a step again after `rollBack`, give it its input. */
  step(input?: StepInput<I>): void {
    this.#run("step", () => this.#step(input ?? takeInput(this.input)));
  }

  /** Draws again, with no time passing. */
  draw(): Frame<N> {
    this.#run("draw", () => this.#draw());
    return this.frame;
  }

  #run(what: string, work: () => void): void {
    if (this.#isRunning) throw new EvenstepError("unavailable", `${what} cannot be called from a step or a frame callback.`);
    this.engine.betweenSteps(what);
    this.#isRunning = true;
    this.engine.attempt(work);
    this.#isRunning = false;
    if (this.#isToBeDisposed) this.dispose();
    const errors = this.engine.takeErrors();
    if (this.#onError) for (const error of errors) this.#onError(error);
    else if (errors.length > 0) throw errors[0];
  }

  /** Whatever the game throws, the step runs to its end, so that the state is the same at any frame rate. */
  #step(input: StepInput<I>): void {
    const { engine, host } = this;
    let encoded = "";
    if (this.isRecording) {
      engine.attempt(() => (encoded = encode(input, "input", host)));
    }
    engine.attempt(() => host.beforeStep?.());
    const [number, time, dt, reruns] = engine.core.begin_step(encoded);
    const step: Step<I> = {
      number,
      time,
      dt,
      input,
      isRerun: reruns === 1,
      random: () => engine.core.random(),
      hitStop: (seconds) => engine.core.hit_stop(finite(seconds, "a hit-stop")),
      slowMotion: (scale, seconds) => engine.core.slow_motion(finite(scale, "scale"), finite(seconds, "seconds")),
    };
    engine.isInStep = true;
    for (const listener of Array.from(this.#stepListeners)) {
      if (this.#stepListeners.has(listener)) engine.attempt(() => refuseAsync(listener.call(step)));
    }
    engine.attempt(() => host.afterGame?.());
    if (this.isRecording) engine.attempt(() => this.game.store());
    engine.isInStep = false;
    engine.core.end_step();
    engine.attempt(() => host.afterStep?.());
  }

  #draw(): void {
    const { engine, host } = this;
    engine.attempt(() => host.beforeDraw?.());
    if (engine.core.draw()) for (const error of engine.core.errors()) engine.note(error);
    engine.attempt(() => host.afterDraw?.());
    for (const listener of Array.from(this.#frameListeners)) engine.attempt(() => listener.call(this.frame));
  }

  /** How many steps have run. */
  get steps(): number {
    return this.engine.core.steps();
  }

  /** The sum of the steps, in seconds. */
  get time(): number {
    return this.engine.core.time();
  }

  /** Steps a second. It is state, and a change acts from the next step. */
  get hz(): number {
    return this.engine.core.hz();
  }

  set hz(hz: number) {
    this.engine.core.set_hz(finite(hz, "hz"));
  }

  get paused(): boolean {
    return this.engine.core.is_paused();
  }

  set paused(isPaused: boolean) {
    this.engine.core.set_paused(Boolean(isPaused));
  }

  /** How fast time goes, where 1 is real time. */
  get timeScale(): number {
    return this.engine.core.time_scale();
  }

  set timeScale(scale: number) {
    this.engine.core.set_time_scale(finite(scale, "timeScale"));
  }

  /** With `false`, everything is drawn where the last step left it. */
  get interpolation(): boolean {
    return this.engine.core.is_interpolating();
  }

  set interpolation(isOn: boolean) {
    this.engine.core.set_interpolation(Boolean(isOn));
  }

  get isDisposed(): boolean {
    return this.engine.isDisposed;
  }

  /** Frees its memory, with that of its snapshots and lists. Within a callback, it waits for the frame to end. */
  dispose(): void {
    this.#isToBeDisposed = true;
    if (this.#isRunning || this.engine.isDisposed) return;
    this.host.dispose?.();
    this.engine.dispose();
    this.#stepListeners.clear();
    this.#frameListeners.clear();
  }
}
