import type { Calls, Failure, Reply, Request } from "./worker.js";

const STOPPED = "the engine has stopped, most likely for lack of memory. Open a smaller file, or pick a scenario.";

/** The page's side of a worker. Calls run in order, and one that fails rejects with a `Failure`. */
export class Client {
  #worker: Worker | undefined;
  #lastId = 0;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(failure: Failure): void }>();
  readonly #bar: HTMLProgressElement;

  /** The bar is shown while long work reports its progress. */
  constructor(bar: HTMLProgressElement) {
    this.#bar = bar;
  }

  call<Name extends keyof Calls>(name: Name, ...values: Parameters<Calls[Name]>): Promise<ReturnType<Calls[Name]>> {
    const request: Request = { id: ++this.#lastId, name, values };
    (this.#worker ??= this.#start()).postMessage(request);
    return new Promise((resolve, reject) => this.#waiting.set(request.id, { resolve, reject }));
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => this.#receive(data));
    worker.addEventListener("error", () => this.stop("the engine could not be loaded."));
    return worker;
  }

  #receive(reply: Reply): void {
    this.#bar.hidden = !("share" in reply);
    if ("share" in reply) this.#bar.value = reply.share;
    else if ("failure" in reply && reply.failure.isFatal) this.stop(STOPPED);
    else if ("failure" in reply) this.#waiting.get(reply.id)?.reject(reply.failure);
    else this.#waiting.get(reply.id)?.resolve(reply.value);
    if ("id" in reply) this.#waiting.delete(reply.id);
  }

  /** Ends the worker, whatever it is doing. The next call starts another. */
  stop(message: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#bar.hidden = true;
    for (const { reject } of this.#waiting.values()) reject({ message, isFatal: true });
    this.#waiting.clear();
  }
}
