import { Client } from "./client.js";
import { bar, button, element, input, say } from "./page.js";
import type { Failure, NamedBytes } from "./worker.js";

/** The Verify button. It has a worker of its own, so the picture goes on meanwhile. */
export class Proof {
  readonly #engine = new Client(bar("verifying"));
  readonly #hint = element("verdict").textContent;
  #files: NamedBytes[] | undefined;
  #isRunning = false;

  constructor() {
    button("verify").addEventListener("click", () => (this.#isRunning ? this.#engine.stop(this.#hint) : this.#run()));
  }

  /** Takes the scenario that is playing, or none. */
  setScenario(files: NamedBytes[] | undefined): void {
    this.#engine.stop(this.#hint);
    this.#files = files;
    button("verify").disabled = !files;
    this.#tell(this.#hint, "");
  }

  #tell(text: string, mood: "good" | "bad" | ""): void {
    say("verdict", text);
    element("verdict").className = mood;
  }

  async #run(): Promise<void> {
    if (!this.#files) return;
    this.#isRunning = true;
    say("verify", "Stop");
    this.#tell("Verifying…", "");
    try {
      const { isIdentical, verdict, hash } = await this.#engine.call("verify", this.#files, input("nudge").checked);
      this.#tell(isIdentical && !verdict.includes(hash) ? `${verdict}\nHash: ${hash}` : verdict, isIdentical ? "good" : "bad");
    } catch (failure) {
      const { message } = failure as Failure;
      this.#tell(message, message === this.#hint ? "" : "bad");
    }
    this.#isRunning = false;
    say("verify", "Verify");
  }
}
