export * from "./common.js";
export type { NodeList } from "./list.js";
export { createSimulation, type NodeId, type NodeOptions, type Simulation } from "./simulation.js";
