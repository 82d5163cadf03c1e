import { fit } from "./page.js";

const FRAMES = 90;

/** How far one node was drawn to move in each recent frame, on each side. Smooth motion is a flat line. */
export class Plot {
  readonly #canvas: HTMLCanvasElement;
  readonly #colours: string[];
  #frames: { milliseconds: number; moved: number[] }[] = [];
  #last: Float64Array | undefined;

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    this.#colours = ["--first", "--second"].map((name) => getComputedStyle(canvas).getPropertyValue(name));
  }

  get fps(): number {
    return (1000 * this.#frames.length) / this.#frames.reduce((sum, frame) => sum + frame.milliseconds, 1e-9);
  }

  /** The next position does not follow from the last. */
  cut(): void {
    this.#last = undefined;
  }

  /** Takes three numbers for each side, or none after a cut. */
  add(milliseconds: number, positions: Float64Array): void {
    const last = this.#last;
    this.#last = positions;
    const isMotion = last?.length === 6 && positions.length === 6;
    const distance = (from: number): number =>
      isMotion ? Math.hypot(...positions.subarray(from, from + 3).map((part, axis) => part - last[from + axis])) : 0;
    this.#frames = [...this.#frames.slice(1 - FRAMES), { milliseconds, moved: [distance(0), distance(3)] }];
    this.#draw();
  }

  #draw(): void {
    fit(this.#canvas);
    const pen = this.#canvas.getContext("2d");
    if (!pen) return;
    const { width, height } = this.#canvas;
    const most = Math.max(1e-6, ...this.#frames.flatMap((frame) => frame.moved));
    pen.clearRect(0, 0, width, height);
    this.#colours.forEach((colour, side) => {
      pen.beginPath();
      this.#frames.forEach(({ moved }, frame) => pen.lineTo((width * frame) / (FRAMES - 1), height * (0.94 - (0.88 * moved[side]) / most)));
      Object.assign(pen, { strokeStyle: colour, lineWidth: ((1 + side) * height) / 96, lineJoin: "round" }).stroke();
    });
  }
}
