import type { Engine } from "./engine.js";
import { invalid } from "./error.js";
import { callable, isObject, type Vector } from "./values.js";

/** The game's own walls, for `avoid`. They cannot call the simulation. Leave out the camera's target yourself. */
export interface Walls {
  /** How far a ball can go along a unit vector before it touches a wall, if that is at most `reach`. */
  cast(centre: Vector, radius: number, direction: Vector, reach: number): number | null | undefined;
  /** Whether a ball overlaps a wall. With it, a frame that falls inside one between two steps is pulled out too. */
  overlaps?(centre: Vector, radius: number): boolean;
}

/** The walls as the wasm module calls them. A throw would break it, so that is kept for later. */
export function guarded(engine: Engine, walls: Walls): object {
  if (!isObject(walls)) throw invalid("walls", "an object with a cast method");
  callable(walls.cast, "walls.cast");

  function ask<T>(question: () => T): T | undefined {
    let answer: T | undefined;
    engine.isInWalls = true;
    engine.attempt(() => (answer = question()));
    engine.isInWalls = false;
    return answer;
  }

  return {
    cast([x, y, z, radius]: Float64Array, direction: Float64Array, reach: number): number | undefined {
      const distance = ask(() => walls.cast([x, y, z], radius, [...direction] as Vector, reach));
      return typeof distance === "number" ? distance : undefined;
    },
    overlaps: ([x, y, z, radius]: Float64Array): boolean => ask(() => walls.overlaps?.([x, y, z], radius)) === true,
  };
}
