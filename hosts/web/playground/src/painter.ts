// Paints the engine's list of batches with the viewer's own shaders and meshes.
import { fit } from "./page.js";

export interface Kit {
  shaders: string[];
  meshes: Float32Array[];
  sky: Float32Array;
}

export type Layout = "whole" | "beside" | "stacked";

/** Each with its count of numbers, in the order in which a batch has them. */
const UNIFORMS = Object.entries({
  camera: 16,
  half_size: 3,
  centre: 3,
  colour: 3,
  sky: 3,
  pattern: 1,
  check: 1,
  fog: 1,
  shadow_place: 3,
  shadow_heading: 2,
  shadow_size: 2,
});
const IN_A_MATRIX = 12;
const IN_A_VERTEX = 6;
const BYTES = Float32Array.BYTES_PER_ELEMENT;

function link(gl: WebGL2RenderingContext, sources: string[]): WebGLProgram {
  const program = gl.createProgram();
  [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((kind, place) => {
    const shader = gl.createShader(kind) as WebGLShader;
    gl.shaderSource(shader, sources[place]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`The shaders failed: ${gl.getProgramInfoLog(program)}`);
  return program;
}

export class Painter {
  readonly #canvas: HTMLCanvasElement;
  readonly #gl: WebGL2RenderingContext;
  readonly #kit: Kit;
  readonly #places: (WebGLUniformLocation | null)[];
  readonly #shapes: WebGLVertexArrayObject[];

  constructor(canvas: HTMLCanvasElement, kit: Kit) {
    const gl = canvas.getContext("webgl2");
    if (!gl) throw new Error("This browser has no WebGL 2, so there is no picture. Everything else works.");
    const [program, matrices] = [link(gl, kit.shaders), gl.createBuffer()];
    const attributes = (names: string[], size: number, divisor: number): void =>
      names.forEach((name, place) => {
        const location = gl.getAttribLocation(program, name);
        gl.enableVertexAttribArray(location);
        gl.vertexAttribPointer(location, size, gl.FLOAT, false, names.length * size * BYTES, place * size * BYTES);
        gl.vertexAttribDivisor(location, divisor);
      });
    this.#shapes = kit.meshes.map((vertices) => {
      const shape = gl.createVertexArray();
      gl.bindVertexArray(shape);
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
      attributes(["position", "normal"], 3, 0);
      // This one stays bound, for `paint` to fill.
      gl.bindBuffer(gl.ARRAY_BUFFER, matrices);
      attributes(["row_x", "row_y", "row_z"], 4, 1);
      return shape;
    });
    gl.useProgram(program);
    for (const feature of [gl.DEPTH_TEST, gl.CULL_FACE, gl.SCISSOR_TEST]) gl.enable(feature);
    gl.depthFunc(gl.LEQUAL);
    this.#places = UNIFORMS.map(([name]) => gl.getUniformLocation(program, name));
    this.#canvas = canvas;
    this.#gl = gl;
    this.#kit = kit;
  }

  /** The left, bottom, width and height of a side, with a gap between the two. */
  #area(layout: Layout, side: number): [number, number, number, number] {
    const { width, height } = this.#canvas;
    const half = (length: number): number => Math.floor(length / 2) - 1;
    if (layout === "beside") return [side * (width - half(width)), 0, half(width), height];
    if (layout === "stacked") return [0, (1 - side) * (height - half(height)), width, half(height)];
    return [0, 0, width, height];
  }

  paint(list: Float32Array, layout: Layout): void {
    const [gl, { sky, meshes }] = [this.#gl, this.#kit];
    fit(this.#canvas);
    gl.clearColor(sky[0], sky[1], sky[2], 1);
    for (const side of [0, 1]) {
      gl.scissor(...this.#area(layout, side));
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    }
    let read = 0;
    const take = (count: number): Float32Array => list.subarray(read, (read += count));
    while (read < list.length) {
      const [side, mesh, count] = take(3);
      UNIFORMS.forEach(([, size], place) => this.#set(this.#places[place], take(size)));
      gl.viewport(...this.#area(layout, side));
      gl.scissor(...this.#area(layout, side));
      gl.bufferData(gl.ARRAY_BUFFER, take(IN_A_MATRIX * count), gl.STREAM_DRAW);
      gl.bindVertexArray(this.#shapes[mesh]);
      gl.drawArraysInstanced(gl.TRIANGLES, 0, meshes[mesh].length / IN_A_VERTEX, count);
    }
  }

  #set(place: WebGLUniformLocation | null, values: Float32Array): void {
    if (values.length === 1) this.#gl.uniform1fv(place, values);
    else if (values.length === 2) this.#gl.uniform2fv(place, values);
    else if (values.length === 3) this.#gl.uniform3fv(place, values);
    else this.#gl.uniformMatrix4fv(place, false, values);
  }
}
