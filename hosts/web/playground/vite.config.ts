import { defineConfig } from "vite";

// With a relative base, the site works from any folder of any static host.
export default defineConfig({ base: "./", worker: { format: "es" } });
