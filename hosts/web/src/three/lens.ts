import type { Object3D, OrthographicCamera, PerspectiveCamera } from "three";
import type { Core } from "../wasm/evenstep.js";

type Camera = PerspectiveCamera | OrthographicCamera;
/** A field of view in degrees or a zoom, and the two planes, as the camera has them. */
type Own = [size: number, near: number, far: number];

const RADIANS = Math.PI / 180;

function isPerspective(camera: Object3D): camera is PerspectiveCamera {
  return "isPerspectiveCamera" in camera;
}

/** Keeps a camera's `fov` or `zoom`, `near` and `far` in step with its node's lens. */
export class LensLink {
  readonly #camera: Camera;
  readonly #id: number;
  /** What the camera had when it was last read or written, and the height of its view at a zoom of 1. */
  #own: Own = [NaN, NaN, NaN];
  #height = NaN;
  /** The game's last write in both units, so that a lens which no rig changes keeps the game's exact numbers. */
  #written = { own: NaN, lens: NaN };
  /** A write between steps is not in the picture until the next step. */
  #isAhead = false;

  private constructor(camera: Camera, id: number) {
    this.#camera = camera;
    this.#id = id;
  }

  static of(object: Object3D, id: number): LensLink | undefined {
    return isPerspective(object) || "isOrthographicCamera" in object ? new LensLink(object as Camera, id) : undefined;
  }

  #now(): [Own, number] {
    const camera = this.#camera;
    if (isPerspective(camera)) return [[camera.fov, camera.near, camera.far], 0];
    return [[camera.zoom, camera.near, camera.far], Math.abs(camera.top - camera.bottom)];
  }

  /** Gives the node what the game has written to the camera. */
  read(core: Core): void {
    const [own, height] = this.#now();
    const isResized = !Object.is(own[0], this.#own[0]) || !Object.is(height, this.#height);
    const settings = new Map<string, number[]>();
    if (isResized) {
      this.#written = { own: own[0], lens: height === 0 ? own[0] * RADIANS : height / own[0] };
      settings.set(height === 0 ? "fov" : "height", [this.#written.lens]);
    }
    if (!Object.is(own[1], this.#own[1])) settings.set("near", [own[1]]);
    if (!Object.is(own[2], this.#own[2])) settings.set("far", [own[2]]);
    if (settings.size === 0) return;
    this.#own = own;
    this.#height = height;
    this.#isAhead = true;
    core.set(this.#id, "lens", settings);
  }

  /** Gives the camera the node's lens as the state has it. */
  writeTruth(core: Core): void {
    this.#write(core.lens(this.#id, false));
  }

  afterStep(core: Core): void {
    this.#isAhead = false;
    this.writeTruth(core);
  }

  writeDrawn(core: Core): void {
    const [drawn, truth] = [core.lens(this.#id, true), core.lens(this.#id, false)];
    const isNear = (part: number, place: number): boolean => Math.abs(part - (truth?.[place] ?? NaN)) <= 1e-9 * Math.abs(part);
    this.#write(this.#isAhead || drawn?.every(isNear) ? truth : drawn);
  }

  #write(lens: Float64Array | undefined): void {
    const camera = this.#camera;
    const size = lens?.[isPerspective(camera) ? 0 : 1];
    // A camera of three's cannot change between perspective and orthographic.
    if (!lens || !size || (lens[0] > 0) !== isPerspective(camera)) return;
    const converted = isPerspective(camera) ? size / RADIANS : this.#height / size;
    const own: Own = [size === this.#written.lens ? this.#written.own : converted, lens[2], lens[3]];
    if (this.#now()[0].every((part, place) => part === own[place])) return;
    this.#own = own;
    camera.near = own[1];
    camera.far = own[2];
    if (isPerspective(camera)) camera.fov = own[0];
    else camera.zoom = own[0];
    camera.updateProjectionMatrix();
  }
}
