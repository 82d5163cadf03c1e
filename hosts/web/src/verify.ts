import { invalid } from "./error.js";
import { Keeper } from "./keeper.js";
import { callable, fields, text, whole } from "./values.js";

/** What `verify` is to do. */
export interface VerifyOptions<T> {
  steps: number;
  /** Gives a run its input before each step. What it gives must depend on the step's number alone. */
  beforeStep?: (sim: T, step: number) => void;
  /** Changes one bit of the node of this name in one run, to see the check fail. */
  nudge?: { step: number; node: string };
  /** Is told the share that is done, from 0 to 1, each time that the page is given a turn. */
  onProgress?: (share: number) => void;
}

/** Where two runs first part. What cannot be named is an empty string. */
export interface Difference {
  step: number;
  /** The run that is not like the first. */
  run: string;
  node: string;
  field: string;
  values: [string, string];
}

/** What `verify` found. */
export interface Verdict {
  isIdentical: boolean;
  /** The result as a sentence. */
  message: string;
  runs: string[];
  /** How many steps were compared. It stops at the first difference. */
  steps: number;
  /** That of the first run's state at the end. */
  hash: string;
  first?: Difference;
}

type AnySimulation = Keeper<unknown, object, object>;

const steady = (fps: number, interpolates = true): Timing => ({
  name: `${fps} fps${interpolates ? "" : " without interpolation"}`,
  interpolates,
  seconds: () => 1 / fps,
});

interface Timing {
  name: string;
  interpolates: boolean;
  seconds(frame: number): number;
}

const TIMINGS: readonly Timing[] = [
  steady(240),
  steady(240, false),
  steady(144),
  steady(50),
  steady(30),
  steady(30, false),
  // From 1 to 40 ms each, with a stall of a second now and then.
  { name: "uneven frames with stalls", interpolates: true, seconds: (frame) => (frame % 200 === 7 ? 1 : (1 + ((frame * 23) % 40)) / 1000) },
];

class Run<T extends AnySimulation> {
  #frames = 0;
  readonly sim: T;
  readonly timing: Timing;

  constructor(sim: T, timing: Timing) {
    this.sim = sim;
    this.timing = timing;
    sim.paused = false;
    sim.interpolation = timing.interpolates;
  }

  /** A rate of a step an hour must not mean a million frames a step, so it gives up after some. */
  drawUntilStepIsDue(): void {
    const MOST_FRAMES = 2400;
    for (let frames = 0; frames < MOST_FRAMES && !this.sim.engine.core.take_due_step(); frames++) {
      this.sim.draw();
      this.sim.engine.core.begin_frame(Math.ceil(1e9 * this.timing.seconds(++this.#frames)));
    }
  }
}

function firstDifference<T extends AnySimulation>([first, ...others]: Run<T>[]): [Difference, string] | undefined {
  const core = first.sim.upToDate("verify");
  for (const { sim, timing } of others) {
    const found = core.diff(sim.upToDate("verify"));
    if (!found) continue;
    const [sentence, node, field, ours, theirs] = found;
    const message = `The runs differ, first at ${sentence} (${first.timing.name} against ${timing.name}).`;
    return [{ step: sim.steps, run: timing.name, node, field, values: [ours, theirs] }, message];
  }
  return undefined;
}

/**
 * Checks that a game is the same, bit for bit, however it is drawn. It calls `build` for each of seven runs, from 30 to
 * 240 frames a second, compares their whole state after every step, and disposes of them.
 */
export async function verify<T extends AnySimulation>(build: () => T | Promise<T>, options: VerifyOptions<T>): Promise<Verdict> {
  fields(options, "verify's options", ["steps", "beforeStep", "nudge", "onProgress"]);
  const { steps, beforeStep, nudge, onProgress } = options;
  if (whole(steps, "steps") === 0) throw invalid("steps", "at least 1");
  if (nudge && (whole(nudge.step, "nudge.step", steps) === 0)) throw invalid("nudge.step", "at least 1");
  const runs: Run<T>[] = [];
  try {
    for (const timing of TIMINGS) {
      const sim = await callable(build, "build")();
      if (!(sim instanceof Keeper)) throw invalid("what build gives", "a simulation");
      runs.push(new Run(sim, timing));
    }
    if (runs[0].sim === runs[1].sim) throw invalid("what build gives", "a new simulation each time");
    if (nudge) runs[1].sim.engine.core.nudge_in(runs[1].sim.steps + nudge.step, text(nudge.node, "nudge.node"));
    const names = TIMINGS.map((timing) => timing.name);
    let lastTurn = performance.now();
    for (let done = 1; done <= steps; done++) {
      for (const run of runs) {
        run.drawUntilStepIsDue();
        beforeStep?.(run.sim, run.sim.steps + 1);
        run.sim.step();
      }
      const found = firstDifference(runs);
      if (found) return { isIdentical: false, message: found[1], runs: names, steps: done, hash: runs[0].sim.hash(), first: found[0] };
      if (performance.now() - lastTurn > 50) {
        onProgress?.(done / steps);
        await new Promise((resume) => setTimeout(resume));
        lastTurn = performance.now();
      }
    }
    const hash = runs[0].sim.hash();
    // A frame reports what the last steps have refused.
    for (const run of runs) run.sim.draw();
    const message = `All ${runs.length} runs are bit-identical in every one of ${steps} steps.`;
    return { isIdentical: true, message, runs: names, steps, hash };
  } finally {
    for (const run of runs) run.sim.dispose();
  }
}
