import { wasm } from "./load.js";

/**
 * Functions that give the same bits in every JavaScript engine, which those of `Math` do not. `Math.sqrt` and plain
 * arithmetic are safe as they are.
 */
export const math = {
  sin: (x: number): number => wasm().math_sin(x),
  cos: (x: number): number => wasm().math_cos(x),
  tan: (x: number): number => wasm().math_tan(x),
  asin: (x: number): number => wasm().math_asin(x),
  acos: (x: number): number => wasm().math_acos(x),
  atan: (x: number): number => wasm().math_atan(x),
  atan2: (y: number, x: number): number => wasm().math_atan2(y, x),
  tanh: (x: number): number => wasm().math_tanh(x),
  exp: (x: number): number => wasm().math_exp(x),
  log: (x: number): number => wasm().math_log(x),
  pow: (x: number, y: number): number => wasm().math_pow(x, y),
  cbrt: (x: number): number => wasm().math_cbrt(x),
  hypot: (x: number, y: number): number => wasm().math_hypot(x, y),
} as const;
