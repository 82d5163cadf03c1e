import { useFrame } from "@react-three/fiber";
import { createContext, createElement, useContext, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { DependencyList, ReactNode, RefObject } from "react";
import type { Object3D } from "three";
import { EvenstepError } from "./error.js";
import type { Options, Step } from "./runner.js";
import { createSimulation, type AddOptions, type Simulation } from "./three/simulation.js";

const Context = createContext<Simulation | undefined>(undefined);

/** The options are read once, when the provider mounts. `paused` and `timeScale` may change at any time. */
export interface SimulationProviderProps<I, S> extends Options<I, S> {
  paused?: boolean;
  timeScale?: number;
  children?: ReactNode;
}

/**
 * Runs a simulation in each frame of the `Canvas` that it is in, before any `useFrame` of the default priority. Its children
 * are rendered once the simulation has loaded.
 */
export function SimulationProvider<I extends object, S extends object>(props: SimulationProviderProps<I, S>): ReactNode {
  const { children, paused = false, timeScale = 1, ...options } = props;
  const [firstOptions] = useState(options);
  const [loaded, setLoaded] = useState<{ sim?: Simulation; failure?: unknown }>({});
  const milliseconds = useRef(0);
  const sim = loaded.sim?.isDisposed ? undefined : loaded.sim;

  useEffect(() => {
    let [isMounted, created]: [boolean, Simulation | undefined] = [true, undefined];
    createSimulation(firstOptions).then(
      (typed) => {
        // The hooks are told its types by their callers.
        const made = typed as unknown as Simulation;
        created = made;
        if (isMounted) setLoaded({ sim: made });
        else made.dispose();
      },
      (failure: unknown) => setLoaded({ failure }),
    );
    return () => {
      isMounted = false;
      created?.dispose();
    };
  }, [firstOptions]);

  useLayoutEffect(() => {
    if (sim && !sim.isDisposed) Object.assign(sim, { paused, timeScale });
  }, [sim, paused, timeScale]);

  useFrame((_, seconds) => {
    if (sim && !sim.isDisposed) sim.tick((milliseconds.current += 1000 * seconds));
  }, -1);

  if (loaded.failure) throw loaded.failure;
  return sim ? createElement(Context, { value: sim }, children) : null;
}

/** The simulation of the nearest provider. */
export function useSimulation<I extends object = object, S extends object = object>(): Simulation<I, S> {
  const sim = useContext(Context);
  if (!sim) throw new EvenstepError("unavailable", "this hook must be used within a SimulationProvider.");
  return sim as unknown as Simulation<I, S>;
}

/** Runs a function in every step while the component is mounted. It need not be memoised. */
export function useStep<I extends object = object>(callback: (step: Step<I>) => void): void {
  const sim = useSimulation<I>();
  const latest = useRef(callback);
  useLayoutEffect(() => {
    latest.current = callback;
  });
  useEffect(() => sim.onStep((step) => latest.current(step)), [sim]);
}

/**
 * Adds an object to the simulation while the component is mounted. `options` is called once refs are set, and again when
 * `dependencies` change.
 *
 * ```ts
 * useSmooth(kart);
 * useSmooth(camera, () => ({ follow: { target: kart.current, offset: [0, 2, 6], spring: 2 } }));
 * ```
 */
export function useSmooth(
  object: Object3D | RefObject<Object3D | null>,
  options?: () => AddOptions,
  dependencies: DependencyList = [],
): void {
  const sim = useSimulation();
  const current = (): Object3D | null => ("isObject3D" in object ? object : object.current);
  const added = useRef<Object3D | null>(null);

  // Changing the options must not remove the object, since that would reset its rigs and those that follow it.
  useEffect(() => {
    added.current = current();
    if (added.current && !sim.isDisposed) sim.add(added.current, options?.());
    // oxlint-disable-next-line react-hooks/exhaustive-deps -- the caller lists what its options depend on
  }, [sim, object, ...dependencies]);

  useEffect(() => {
    const own = added.current;
    return () => {
      if (own && !sim.isDisposed) sim.remove(own);
    };
  }, [sim, object]);
}
