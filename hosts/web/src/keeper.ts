import { EvenstepError, invalid } from "./error.js";
import { Runner } from "./runner.js";
import { Snapshot } from "./snapshot.js";
import type { Kept } from "./state.js";
import { fields, whole } from "./values.js";
import type { Core, CoreSnapshot } from "./wasm/evenstep.js";

/** The hashes, snapshots and recordings of a simulation. All of these are for between steps. */
export class Keeper<N, I extends object, S extends object> extends Runner<N, I, S> {
  /** Puts something that is not plain data into hashes, snapshots and recordings. */
  keep<T>(name: string, kept: Kept<T>): void {
    this.game.keep(name, kept);
  }

  /**
   * The core, with all that JavaScript holds of the state.
   * @internal
   */
  upToDate(what: string): Core {
    const core = this.engine.betweenSteps(what);
    this.host.catchUp?.();
    this.game.store();
    return core;
  }

  /** A hash of the whole state, as 16 hexadecimal digits. */
  hash(): string {
    return this.upToDate("hash").hash();
  }

  snapshot(): Snapshot {
    const snapshot = new Snapshot(this.engine, this.upToDate("snapshot").snapshot());
    const restoreHost = this.host.save?.();
    snapshot.prepareHost = () => restoreHost;
    return snapshot;
  }

  /** Reads what `Snapshot.toBytes` wrote. Nothing changes until you `restore` it. */
  loadSnapshot(bytes: Uint8Array): Snapshot {
    if (!(bytes instanceof Uint8Array)) throw invalid("a snapshot's bytes", "a Uint8Array");
    return new Snapshot(this.engine, this.engine.core.load_snapshot(bytes));
  }

  /** Goes back to a snapshot, as a cut. */
  restore(snapshot: Snapshot): void {
    this.#goBack("restore", snapshot, (core, saved) => core.restore(saved));
  }

  /**
   * Goes back to a snapshot so that the steps since then can be run again with corrected input, by `step`, before the
   * next `tick`. It is not a cut: any difference from what was on the screen fades out.
   */
  rollBack(snapshot: Snapshot): void {
    this.#goBack("rollBack", snapshot, (core, saved) => core.roll_back(saved));
  }

  #goBack(what: string, snapshot: Snapshot, go: (core: Core, saved: CoreSnapshot) => void): void {
    if (!(snapshot instanceof Snapshot)) throw invalid(`what is given to ${what}`, "a snapshot");
    const [core, saved] = [this.engine.betweenSteps(what), snapshot.savedFor(this.engine)];
    const restoreHost = snapshot.prepareHost?.();
    go(core, saved);
    restoreHost?.();
    this.game.fetch();
  }

  /**
   * Starts a recording, which `evenstep diff`, `evenstep export` and the playground read. A light one has only hashes
   * and input. To roll back while it runs, give the most steps that a rollback goes back by.
   */
  record(options: { light?: boolean; rollbackWindow?: number } = {}): void {
    const { light, rollbackWindow = 0 } = fields(options, "record's options", ["light", "rollbackWindow"]);
    if (this.isRecording) throw new EvenstepError("unavailable", "a recording is under way. Finish it first.");
    this.upToDate("record").record(Boolean(light), whole(rollbackWindow, "rollbackWindow"));
    this.isRecording = true;
  }

  /** Ends the recording, and gives its file. */
  finishRecording(): Uint8Array {
    const core = this.engine.betweenSteps("finishRecording");
    if (!this.isRecording) throw new EvenstepError("unavailable", "nothing is being recorded. Call record first.");
    this.isRecording = false;
    return core.finish_recording();
  }
}
