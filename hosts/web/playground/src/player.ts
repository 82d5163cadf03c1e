import type { Client } from "./client.js";
import { button, canvas, element, input, report, say, select } from "./page.js";
import { Painter, type Kit, type Layout } from "./painter.js";
import { Plot } from "./plot.js";
import type { Programme, Status } from "./worker.js";

/** The picture, the plot, and the controls of time. */
export class Player {
  readonly #engine: Client;
  readonly #plot = new Plot(canvas("plot"));
  #painter: Painter | undefined;
  /** A frame is painted one refresh after it was asked for, so that the worker's timing cannot make it uneven. */
  #ready: { picture: Float32Array; status: Status; layout: Layout; milliseconds: number } | undefined;
  #status: Status | undefined;
  #lastTime: number | undefined;
  #isPlaying = false;
  #isWaiting = false;
  /** Where the bar has been dragged to, until the engine is sent there. */
  #wantedStep: number | undefined;

  constructor(engine: Client, kit: Kit) {
    this.#engine = engine;
    const picture = canvas("picture");
    const makePainter = (): void => {
      try {
        this.#painter = new Painter(picture, kit);
      } catch (error) {
        picture.replaceWith((error as Error).message);
      }
    };
    makePainter();
    picture.addEventListener("webglcontextlost", (event) => event.preventDefault());
    picture.addEventListener("webglcontextrestored", makePainter);

    button("pause").addEventListener("click", () => engine.call("setPaused", !this.#status?.isPaused).catch(report));
    button("step").addEventListener("click", () => engine.call("stepOnce").catch(report));
    button("restart").addEventListener("click", () => engine.call("restart").then(() => this.#plot.cut(), report));
    button("camera").addEventListener("click", () => engine.call("nextCamera").catch(report));
    select("hz").addEventListener("change", () => engine.call("setHz", Number(select("hz").value) || undefined).catch(report));
    input("scrub").addEventListener("input", () => (this.#wantedStep = input("scrub").valueAsNumber));
    requestAnimationFrame(this.#onRefresh);
  }

  async play(programme: Programme): Promise<void> {
    await this.#engine.call("play", programme);
    this.#isPlaying = true;
    this.#lastTime = this.#wantedStep = undefined;
    this.#plot.cut();
    select("hz").value = "";
    select("hz").disabled = button("save").disabled = programme.kind !== "scenario";
    say("problem", "");
  }

  readonly #onRefresh = (time: number): void => {
    requestAnimationFrame(this.#onRefresh);
    const milliseconds = time - (this.#lastTime ??= time);
    // Refreshes come a little early or late, and one that is nearly due is taken.
    const isCapped = milliseconds > 0 && milliseconds < 1000 / (Number(select("cap").value) || Infinity) - 2;
    if (!this.#isPlaying || this.#isWaiting || isCapped) return;
    this.#lastTime = time;
    this.#isWaiting = true;
    const ready = this.#ready;
    this.#ask(milliseconds).finally(() => (this.#isWaiting = false));
    if (!ready) return;
    this.#painter?.paint(ready.picture, ready.layout);
    if (!ready.status.isPaused) this.#plot.add(ready.milliseconds, ready.status.positions);
    this.#show(ready.status, ready.layout);
  };

  async #ask(milliseconds: number): Promise<void> {
    const { clientWidth: width, clientHeight: height } = element("stage");
    const isSplit = input("split").checked && this.#status?.hasSides !== false;
    const layout = !isSplit ? "whole" : width > height ? "beside" : "stacked";
    const aspect = (width / height) * { whole: 1, beside: 0.5, stacked: 2 }[layout];
    const step = this.#wantedStep;
    try {
      if (step !== undefined) {
        await Promise.all([this.#engine.call("setPaused", true), this.#engine.call("goTo", step)]);
        this.#plot.cut();
      }
      this.#ready = { ...(await this.#engine.call("frame", milliseconds, aspect, isSplit)), layout, milliseconds };
    } catch (failure) {
      const { message, isFatal } = failure as { message: string; isFatal: boolean };
      this.#isPlaying &&= !isFatal;
      report({ message });
    }
    if (this.#wantedStep === step) this.#wantedStep = undefined;
  }

  #show(status: Status, layout: Layout): void {
    this.#status = status;
    element("stage").className = `stage ${layout}`;
    element("first-side").hidden = layout === "whole";
    element("second-side").hidden = !status.hasSides;
    element("pad").hidden = !status.isDrivable;
    input("scrub").max = String(status.lastStep);
    if (this.#wantedStep === undefined && !input("scrub").matches(":active")) input("scrub").valueAsNumber = status.step;
    say("driver", status.isScripted ? "Drive with the arrow keys" : "You are driving");
    say("pause", status.isPaused ? "Play" : "Pause");
    say("step-now", String(status.step));
    say("step-last", String(status.lastStep));
    say("rates", `${status.hz ? `${Number(status.hz.toFixed(2))} Hz, ` : ""}${this.#plot.fps.toFixed(0)} fps`);
    say("camera", `View: ${status.camera}`);
    say("hash", status.hash ?? "–");
    say("final-hash", status.finalHash ?? "–");
    say("note", status.note ?? "");
  }
}
