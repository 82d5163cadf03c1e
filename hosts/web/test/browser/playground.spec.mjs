import { expect } from "@playwright/test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { program, scratchFile, scratchPath, WEB } from "../support.mjs";
import { addressOf, serve, test } from "./support.mjs";

let server;
test.beforeAll(async () => (server = await serve(join(WEB, "playground/dist"))));
test.afterAll(() => server.close());

const stepOf = async (page) => Number(await page.locator("#step-now").textContent());
const click = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function playOn(page, steps) {
  const from = await stepOf(page);
  await expect.poll(() => stepOf(page)).toBeGreaterThan(from + steps);
}

async function scrubTo(page, step) {
  await page.locator("#scrub").fill(String(step));
  await expect(page.locator("#step-now")).toHaveText(String(step));
}

async function saveRecording(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save recording")]);
  await download.saveAs(scratchPath(name));
  return scratchPath(name);
}

test.beforeEach(async ({ page }) => {
  await page.goto(addressOf(server));
  await playOn(page, 5);
});

test("it opens on the lap, split, and the lap has the program's hash", async ({ page }, info) => {
  await expect(page.locator("#scenario")).toHaveValue("lap");
  await expect(page.getByText("Without interpolation")).toBeVisible();
  await playOn(page, 250);
  await page.screenshot({ path: info.outputPath("wide.png"), fullPage: true });
  const { hash, steps } = program("run", "lap");
  await scrubTo(page, steps);
  await expect(page.locator("#final-hash")).toHaveText(hash);
});

test("pause, step and scrub", async ({ page }) => {
  await scrubTo(page, 100);
  const [hash, picture] = [await page.locator("#hash").textContent(), await page.locator("#picture").screenshot()];
  await click(page, "Step");
  await expect(page.locator("#step-now")).toHaveText("101");
  await expect(page.locator("#hash")).not.toHaveText(hash);
  await scrubTo(page, 300);
  expect((await page.locator("#picture").screenshot()).equals(picture)).toBe(false);
  await scrubTo(page, 100);
  await expect(page.locator("#hash")).toHaveText(hash);
  await click(page, "Play");
  await playOn(page, 5);
});

test("a drive at another rate is saved, replays in the program, and parts from the script's", async ({ page }) => {
  await scrubTo(page, 120);
  const scripted = await saveRecording(page, "scripted.rec");
  await scrubTo(page, 60);
  await click(page, "Play");
  await page.keyboard.down("ArrowLeft");
  await expect(page.locator("#driver")).toHaveText("You are driving");
  await playOn(page, 70);
  await page.keyboard.up("ArrowLeft");
  await page.locator("#hz").selectOption("20");
  await page.locator("#cap").selectOption("15");
  await expect(page.locator("#rates")).toHaveText(/^20 Hz, (\d|1[0-6]) fps/);
  await click(page, "Pause");
  const driven = await saveRecording(page, "driven.rec");
  expect(program("replay", driven)).toMatchObject({ status: 0, hash: await page.locator("#hash").textContent() });

  const [, step] = program("diff", scripted, driven).cause.match(/step (\d+)/);
  await page.locator("#files").setInputFiles([scripted, driven]);
  await expect(page.locator("#note")).toContainText(`step ${step}`);
  await page.locator("#files").setInputFiles(driven);
  await expect(page.getByText("Without interpolation")).toBeVisible();
  await playOn(page, 5);
});

test("Verify passes while the picture goes on, and fails with a nudge", async ({ page }) => {
  await page.locator("#cap").selectOption("15");
  await click(page, "Verify");
  await expect(page.locator("#verifying")).toBeVisible();
  await playOn(page, 1);
  await expect(page.locator("#verdict.good")).toContainText(program("run", "lap").hash);
  await page.getByLabel("Nudge one bit").check();
  await click(page, "Verify");
  await expect(page.locator("#verdict.bad")).toContainText(`step ${program("run", "lap").steps / 2}`);
});

test("every built-in scenario plays", async ({ page }) => {
  for (const name of (await page.locator("#scenario option:not([hidden])").allTextContents()).toReversed()) {
    await page.locator("#scenario").selectOption(name);
    await expect(page.locator("#file-name")).toHaveText(`${name}.toml`);
    await scrubTo(page, 3);
    await expect(page.locator("#problem, #mistake")).toHaveText(["", ""]);
  }
});

test("a mistake is shown at its line, as text, and the picture goes on", async ({ page }) => {
  const lines = (await page.locator("#text").inputValue()).split("\n");
  await page.locator("#text").fill(lines.toSpliced(30, 0, '"<img src=x onerror=alert(1)>" = 1').join("\n"));
  await click(page, "Run");
  await expect(page.locator("#mistake")).toContainText("<img src=x");
  await expect(page.locator("#lines mark")).toHaveText("31");
  await expect(page.locator("img")).toHaveCount(0);
  await playOn(page, 5);
});

test("a dropped scenario plays, and a bad file is refused by its name", async ({ page }) => {
  const drop = async (name, text) => {
    const dataTransfer = await page.evaluateHandle(([fileName, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], fileName));
      return transfer;
    }, [name, text]);
    await page.dispatchEvent("body", "drop", { dataTransfer });
  };
  await drop("<b>.rec", "not a recording");
  await expect(page.locator("#problem")).toContainText("<b>.rec");
  const text = readFileSync(join(WEB, "../../crates/evenstep-scenario/scenarios/cinematic.toml"), "utf8");
  await drop("mine.toml", text);
  await expect(page.locator("#file-name")).toHaveText("mine.toml");
  const { hash, steps } = program("run", scratchFile("mine.toml", text));
  await expect(page.locator("#step-last")).toHaveText(String(steps));
  await scrubTo(page, steps);
  await expect(page.locator("#final-hash")).toHaveText(hash);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 });

  test("it fits the screen, and the buttons drive", async ({ page }, info) => {
    await playOn(page, 150);
    await page.screenshot({ path: info.outputPath("narrow.png"), fullPage: true });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
    await page.getByLabel("Accelerate").tap();
    await expect(page.locator("#driver")).toHaveText("You are driving");
  });
});
