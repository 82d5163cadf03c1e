// The page's elements. Text from files reaches them only through `textContent` and `value`.

function find<T extends HTMLElement>(id: string, kind: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page has no ${kind.name} called ${id}.`);
  return element;
}

export const element = (id: string): HTMLElement => find(id, HTMLElement);
export const button = (id: string): HTMLButtonElement => find(id, HTMLButtonElement);
export const canvas = (id: string): HTMLCanvasElement => find(id, HTMLCanvasElement);
export const input = (id: string): HTMLInputElement => find(id, HTMLInputElement);
export const bar = (id: string): HTMLProgressElement => find(id, HTMLProgressElement);
export const select = (id: string): HTMLSelectElement => find(id, HTMLSelectElement);
export const textArea = (id: string): HTMLTextAreaElement => find(id, HTMLTextAreaElement);

/** Text that has not changed is left alone, so that it can be selected and is not read out again. */
export function say(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

export function report(failure: { message: string }): void {
  say("problem", failure.message);
}

/** Gives a canvas as many pixels as it has on the screen, up to two for each of the page's. */
export function fit(target: HTMLCanvasElement): void {
  const density = Math.min(devicePixelRatio, 2);
  const [width, height] = [target.clientWidth, target.clientHeight].map((side) => Math.max(2, Math.round(side * density)));
  if (target.width !== width || target.height !== height) Object.assign(target, { width, height });
}
