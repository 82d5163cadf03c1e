import type { Engine } from "./engine.js";
import type { Host } from "./host.js";
import type { Lens } from "./rigs.js";
import { choice } from "./settings.js";
import { fields, finite, NO_NODE, packed, pair, poseOf, text, type Pose, type Vector } from "./values.js";
import type { Core } from "./wasm/evenstep.js";

type Pair = [x: number, y: number];

/** A 2D screen. */
export interface Screen2d<N> {
  /** Its width and height, in the game's own pixels. */
  size: readonly [number, number];
  yDown?: boolean;
  /** The size of a pixel in the world, to put the camera and the sprites on one grid. */
  snap?: number;
  /** The sprite that the camera follows, which then stays still on the screen. */
  following?: N;
}

/** A 2D camera. */
export interface View2d {
  /** The point of the world that is in the middle of the screen. */
  target: Pair;
  /** From the world's units to a screen that goes from −1 to 1. */
  zoom: Pair;
  /** In degrees. */
  rotation: number;
  /** The part of a pixel that snapping has taken off the target. */
  remainder: Pair;
}

/**
 * The frame that was last drawn. It depends on the frame rate, so a step cannot read it. What it gives for a node is
 * `undefined` if the frame does not have that node.
 */
export class Frame<N> {
  readonly #engine: Engine;
  readonly #host: Host<N>;

  /** @internal */
  constructor(engine: Engine, host: Host<N>) {
    this.#engine = engine;
    this.#host = host;
  }

  get #core(): Core {
    return this.#engine.betweenSteps("a frame");
  }

  /** How many steps have run since the frame before. */
  get steps(): number {
    return this.#core.summary()[0];
  }

  /** How far it is from the step before the last to the last, from 0 to 1. */
  get alpha(): number {
    return this.#core.summary()[1];
  }

  /** The seconds that were not simulated, as after the tab was hidden. */
  get dropped(): number {
    return this.#core.summary()[2];
  }

  /** The simulation time that it shows, in seconds. */
  get time(): number {
    return this.#core.summary()[3];
  }

  /** The point that its matrices are relative to. It is zero unless the origin is kept near a camera. */
  get origin(): Vector {
    return [...this.#core.summary().subarray(4)] as Vector;
  }

  /** The nodes that it is the first to show after a cut. Start their trails afresh. */
  get cuts(): N[] {
    return [...this.#core.cuts()].map((id) => this.#host.nodeOf(id)).filter((node) => node !== undefined);
  }

  /** A node's drawn pose in the world. */
  pose(node: N): Pose | undefined {
    const numbers = this.#core.pose(this.#host.idOf(node));
    return numbers && poseOf(numbers);
  }

  /** A node's drawn world matrix, as 16 numbers by columns. */
  matrix(node: N): Float32Array | undefined {
    return this.#core.matrix(this.#host.idOf(node));
  }

  /** A camera's view matrix. */
  view(camera: N): Float32Array | undefined {
    return this.#core.view(this.#host.idOf(camera));
  }

  /** A camera's drawn lens. The field of view of an orthographic one is 0. */
  lens(camera: N): Required<Lens> | undefined {
    const numbers = this.#core.lens(this.#host.idOf(camera), true);
    return numbers && { fov: numbers[0], height: numbers[1], near: numbers[2], far: numbers[3] };
  }

  /** A camera's projection matrix. The default range of depth is WebGL's, and `"zeroToOne"` is WebGPU's. */
  projection(camera: N, aspect: number, depth: "minusOneToOne" | "zeroToOne" | "oneToZero" = "minusOneToOne"): Float32Array {
    const range = choice(depth, "depth", ["minusOneToOne", "zeroToOne", "oneToZero"]);
    return this.#core.projection(this.#host.idOf(camera), finite(aspect, "aspect"), range);
  }

  /** The line under a point of the screen, which goes from −1 to 1 each way, just as the player saw it. */
  ray(camera: N, point: readonly [number, number], aspect: number): { origin: Vector; direction: Vector } {
    const [x, y, z, ...direction] = this.#core.ray(this.#host.idOf(camera), packed(pair(point, "point")), finite(aspect, "aspect"));
    return { origin: [x, y, z], direction: direction as Vector };
  }

  /** A 2D camera, which needs an orthographic lens. */
  view2d(camera: N, screen: Screen2d<N>): View2d {
    const [x, y, zoomX, zoomY, restX, restY, rotation] = this.#flat(camera, screen, NO_NODE);
    return { target: [x, y], zoom: [zoomX, zoomY], rotation, remainder: [restX, restY] };
  }

  /** Where to draw a sprite under that camera, on the screen's grid if it has one. */
  place2d(sprite: N, camera: N, screen: Screen2d<N>): Pair | undefined {
    const place = this.#flat(camera, screen, this.#host.idOf(sprite)).subarray(7);
    return place.length > 0 ? [place[0], place[1]] : undefined;
  }

  #flat(camera: N, screen: Screen2d<N>, sprite: number): Float32Array {
    fields(screen, "screen", ["size", "yDown", "snap", "following"]);
    const following = screen.following === undefined ? NO_NODE : this.#host.idOf(screen.following);
    const snap = screen.snap === undefined ? undefined : finite(screen.snap, "screen.snap");
    const size = packed(pair(screen.size, "screen.size"));
    return this.#core.view_2d(this.#host.idOf(camera), size, Boolean(screen.yDown), snap, following, sprite);
  }

  /** The blended value of a channel that is one number or an angle. */
  channel(node: N, name: string): number | undefined {
    return this.vectorChannel(node, name)?.[0];
  }

  /** The blended value of a channel, as four numbers. */
  vectorChannel(node: N, name: string): number[] | undefined {
    const numbers = this.#core.channel(this.#host.idOf(node), text(name, "a channel's name"));
    return numbers && [...numbers];
  }

  /** The time on a sender's clock that is on the screen. Send it with a shot, for the server to look back to. */
  senderTime(sender: N): number | undefined {
    return this.#core.sender_time(this.#host.idOf(sender));
  }
}
