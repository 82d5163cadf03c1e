import type { Client } from "./client.js";
import { element, report } from "./page.js";

/** Has the keys and the buttons on the picture drive the scenario's vehicle. */
export function listenForDriving(engine: Client): void {
  const pad = element("pad");
  const buttons = new Map(Array.from(pad.querySelectorAll("button"), (button) => [button.dataset["key"] ?? "", button]));
  const held = new Set<string>();
  const axis = (less: string, more: string): number => Number(held.has(more)) - Number(held.has(less));

  function set(key: string, isDown: boolean): void {
    if (held.has(key) === isDown) return;
    if (isDown) held.add(key);
    else held.delete(key);
    buttons.get(key)?.classList.toggle("held", isDown);
    engine.call("drive", axis("ArrowDown", "ArrowUp"), axis("ArrowLeft", "ArrowRight"), held.has("KeyR")).catch(report);
  }

  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("textarea, select, input[type=range]");
    if (pad.hidden || isTyping || event.ctrlKey || event.metaKey || event.altKey || !buttons.has(event.code)) return;
    event.preventDefault();
    set(event.code, true);
  });
  addEventListener("keyup", (event) => set(event.code, false));
  addEventListener("blur", () => held.forEach((key) => set(key, false)));
  for (const [key, button] of buttons) {
    button.addEventListener("pointerdown", () => set(key, true));
    for (const end of ["pointerup", "pointerleave", "pointercancel"]) button.addEventListener(end, () => set(key, false));
  }
  pad.addEventListener("contextmenu", (event) => event.preventDefault());
}
