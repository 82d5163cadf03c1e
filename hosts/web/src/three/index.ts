export * from "../common.js";
export type { Instance, Instances } from "./instances.js";
export { createSimulation, type AddOptions, type ObjectOrInstance, type ObjectRigs, type Simulation } from "./simulation.js";
