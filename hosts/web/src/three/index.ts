export * from "../common.js";
export type { Instance, Instances } from "./instances.js";
export { createSimulation, type AddOptions, type Simulation, type Thing } from "./simulation.js";
