import { element, say, textArea } from "./page.js";
import type { Failure, NamedBytes } from "./worker.js";

const LINE_HEIGHT = 20;

/** The scenario's text, with its line numbers and the place of a mistake. */
export class Editor {
  readonly #text = textArea("text");
  #name = "";
  /** The files that were opened with the scenario, which it may name. */
  #others: NamedBytes[] = [];

  constructor() {
    this.#text.addEventListener("input", () => this.#number());
    this.#text.addEventListener("scroll", () => (element("lines").scrollTop = this.#text.scrollTop));
  }

  get files(): NamedBytes[] {
    return [{ name: this.#name, bytes: new TextEncoder().encode(this.#text.value) }, ...this.#others];
  }

  open(name: string, text: string, others: NamedBytes[]): void {
    this.#name = name;
    this.#others = others;
    this.#text.value = text;
    say("file-name", name);
    this.clearMistake();
  }

  clearMistake(): void {
    say("mistake", "");
    this.#number();
  }

  showMistake({ message, file, line }: Failure): void {
    const own = file === this.#name ? line : undefined;
    say("mistake", message);
    this.#number(own);
    element("mistake").scrollIntoView({ block: "nearest" });
    if (own === undefined) return;
    const lines = this.#text.value.split("\n");
    const start = lines.slice(0, own - 1).reduce((length, text) => length + text.length + 1, 0);
    this.#text.focus();
    this.#text.setSelectionRange(start, start + (lines[own - 1]?.length ?? 0));
    this.#text.scrollTop = LINE_HEIGHT * (own - 5);
  }

  #number(marked?: number): void {
    const numbers = this.#text.value.split("\n").map((_, place) => `${place + 1}\n`);
    const mark = Object.assign(document.createElement("mark"), { textContent: `${marked}\n` });
    const parts = marked ? [numbers.slice(0, marked - 1).join(""), mark, numbers.slice(marked).join("")] : [numbers.join("")];
    element("lines").replaceChildren(...parts);
  }
}
