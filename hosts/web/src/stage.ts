import { invalid } from "./error.js";
import { Keeper } from "./keeper.js";
import type { Impulse, Rigs } from "./rigs.js";
import { choice, IMPULSE, inFull, RIGS, settingsOf } from "./settings.js";
import { checkedPose, fields, finite, NO_NODE, packed, rotation, tenNumbers, text, vector, whole } from "./values.js";
import type { PoseLike, RotationLike, VectorLike } from "./values.js";
import { guarded, type Walls } from "./walls.js";

/** A rigid move of the world: a turn about the origin, and then a translation. */
export type Warp = Pick<PoseLike, "position" | "rotation">;

export const RIG_KEYS = [...Object.keys(RIGS), "blend"];

/** What every simulation can do, whatever stands for its nodes. Commands work in a step and between steps. */
export class SimulationOf<N, I extends object = object, S extends object = object> extends Keeper<N, I, S> {
  /** Gives a node rigs, changes their settings, or takes them off. */
  set(node: N, rigs: Rigs<N>): void {
    const [id, who] = [this.host.idOf(node), this.host.label(node)];
    const find = (value: unknown): number | undefined => this.host.targetOf(value);
    const given = fields(rigs, `${who}a node`, RIG_KEYS);
    const blend = given["blend"] === undefined ? undefined : choice(given["blend"], `${who}blend`, ["linear", "cubic", "none"]);
    const changes = Object.entries(RIGS)
      .filter(([kind]) => given[kind] !== undefined)
      .map(([kind, schema]) => {
        const value = given[kind];
        return { kind, settings: value === null ? undefined : settingsOf(schema, inFull(kind, value, find), who + kind, find) };
      });
    this.#command([node], () => {
      for (const { kind, settings } of changes) this.engine.core.set(id, kind, settings);
      if (blend !== undefined) this.engine.core.set_blend(id, blend);
    });
  }

  #command(nodes: readonly N[] | "all", command: () => void): void {
    if (this.host.around) this.host.around(nodes, command);
    else command();
  }

  #landing(node: N, position: VectorLike, turn: RotationLike | undefined): [number, Float64Array, Float64Array | undefined] {
    const [id, who] = [this.host.idOf(node), this.host.label(node)];
    const depth = this.engine.core.transform(id)[2];
    const turned = turn === undefined ? undefined : packed(rotation(turn, `${who}rotation`));
    return [id, packed(vector(position, `${who}position`, depth)), turned];
  }

  /** Moves a node to a local pose as a cut: no frame shows the gap. Its descendants and the rigs on it are cut too. */
  teleport(node: N, position: VectorLike, turn?: RotationLike): void {
    const landing = this.#landing(node, position, turn);
    this.#command([node], () => this.engine.core.teleport(...landing));
  }

  /** Puts a node at a local pose at once, as a server says it should be, while the picture fades over. */
  correct(node: N, position: VectorLike, turn?: RotationLike): void {
    const landing = this.#landing(node, position, turn);
    this.#command([node], () => this.engine.core.correct(...landing));
  }

  /** Moves nodes with their last step and their rigs, so that their cameras see no change: a portal. */
  warp(nodes: N | readonly N[], by: Warp): void {
    const all = (Array.isArray(nodes) ? nodes : [nodes]) as readonly N[];
    const ids = packed(all.map((node) => this.host.idOf(node)));
    const shift = tenNumbers(fields(by, "a warp", ["position", "rotation"]), "a warp's ");
    this.#command(all, () => this.engine.core.warp(ids, shift));
  }

  /** Warps every node: an origin shift. */
  warpAll(by: Warp): void {
    const shift = tenNumbers(fields(by, "a warp", ["position", "rotation"]), "a warp's ");
    this.#command("all", () => this.engine.core.warp_all(shift));
  }

  /**
   * Turns an `orbit` or a `firstPerson`, or a director's shot, by radians. A positive yaw looks left, and a positive pitch
   * up. Give it as the mouse moves: the next frame shows it, and the next step takes it.
   */
  look(camera: N, yaw: number, pitch: number): void {
    const who = this.host.label(camera);
    this.engine.betweenSteps("look").look(this.host.idOf(camera), finite(yaw, `${who}yaw`), finite(pitch, `${who}pitch`));
  }

  /** The yaw and the pitch of an `orbit` or a `firstPerson`. */
  angles(camera: N): [yaw: number, pitch: number] {
    const [yaw, pitch] = this.engine.core.angles(this.host.idOf(camera));
    return [yaw, pitch];
  }

  /** The shot that a director shows, or is blending to. */
  liveShot(director: N): N | undefined {
    const id = this.engine.core.live_shot(this.host.idOf(director));
    return id === NO_NODE ? undefined : this.host.nodeOf(id);
  }

  /** Adds to the trauma of a `shake`, which stays from 0 to 1. */
  addTrauma(node: N, amount: number): void {
    this.engine.core.add_trauma(this.host.idOf(node), finite(amount, `${this.host.label(node)}trauma`));
  }

  impulse(impulse: Impulse): void {
    this.engine.core.impulse(settingsOf(IMPULSE, impulse, "impulse", () => undefined));
  }

  /** Gives `avoid` the game's own walls, beside the solids. */
  setWalls(walls: Walls | null): void {
    this.engine.core.set_walls(walls === null ? undefined : guarded(this.engine, walls));
  }

  /**
   * Says how fast a node moves and turns in this step, in its parent's axes. It moves nothing. It keeps a wheel that makes
   * over half a turn in a step from being drawn backwards.
   */
  setVelocity(node: N, linear: VectorLike, angular: VectorLike): void {
    const who = this.host.label(node);
    const [moving, turning] = [vector(linear, `${who}velocity`), vector(angular, `${who}angular velocity`)];
    this.engine.core.set_velocity(this.host.idOf(node), packed(moving), packed(turning));
  }

  /** Sets a value that frames blend, such as a colour: a number, or up to four. It is not part of the hash. */
  setChannel(node: N, name: string, value: number | readonly number[]): void {
    const parts: readonly unknown[] = Array.isArray(value) ? value : [value];
    if (parts.length > 4) throw invalid("a channel", "at most four numbers");
    const numbers = new Float64Array(4);
    numbers.set(parts.map((part) => finite(part, `${this.host.label(node)}${name}`)));
    this.engine.core.set_channel(this.host.idOf(node), text(name, "a channel's name"), numbers, false);
  }

  /** Sets a channel that is blended the short way round. */
  setAngleChannel(node: N, name: string, radians: number): void {
    const numbers = Float64Array.of(finite(radians, `${this.host.label(node)}${name}`), 0, 0, 0);
    this.engine.core.set_channel(this.host.idOf(node), text(name, "a channel's name"), numbers, true);
  }

  /** Gives a `remote` a pose from its server, with the server's time in seconds and its count of the node's teleports. */
  receive(node: N, time: number, pose: PoseLike, teleports = 0): void {
    const [id, who] = [this.host.idOf(node), this.host.label(node)];
    const numbers = tenNumbers(checkedPose(pose, `${who}a pose`), who, this.engine.core.transform(id));
    this.engine.core.receive(id, finite(time, `${who}time`), numbers, whole(teleports, `${who}teleports`));
  }

  /** Draws a node off its place, in its parent's axes. It changes only the picture. */
  setOffset(node: N, offset: VectorLike | null): void {
    const numbers = offset === null ? undefined : packed(vector(offset, `${this.host.label(node)}offset`));
    this.engine.core.set_offset(this.host.idOf(node), numbers);
  }

  /** Sets the seconds in which a correction fades to 37%, which is 0.1 at first. */
  setFadeTime(seconds: number): void {
    this.engine.core.set_fade_time(finite(seconds, "the fade time"));
  }

  /** Scales every shake in the picture: 0 turns it off, for players who get motion sick. */
  setShakeScale(scale: number): void {
    this.engine.core.set_shake_scale(finite(scale, "the shake scale"));
  }
}
