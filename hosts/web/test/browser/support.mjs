import { test as plainTest, expect } from "@playwright/test";
import { preview } from "vite";

/** Any error in the page's console fails the test. */
export const test = plainTest.extend({
  page: async ({ page }, run) => {
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    await run(page);
    expect(errors).toEqual([]);
  },
});

export const ANY_PORT = { host: "127.0.0.1", port: 0 };

/** Serves a folder's files as they are. */
export function serve(folder) {
  return preview({ configFile: false, root: folder, build: { outDir: "." }, preview: ANY_PORT, logLevel: "error" });
}

export const addressOf = (server) => server.resolvedUrls.local[0];
