// The page's client for the web worker. Rules run in the worker, so that a slow tick never freezes
// the editor.

import type { Session } from "./worker/session.ts";

export type Method = {
  [Name in keyof Session]: Session[Name] extends CallableFunction ? Name : never;
}[keyof Session];

export interface Request {
  method: Method;
  args: unknown[];
}

export type Reply = "ready" | { result: unknown } | { failure: string };

export class Engine {
  private worker?: Worker;
  /** Whether the worker has loaded its module. */
  private isReady = false;
  /** The pending calls, oldest first. The worker replies in the same order. */
  private waiting: { resolve(result: never): void; reject(error: Error): void }[] = [];

  /**
   * Calls a method of the worker's session. A failure terminates the worker and loses its world;
   * the next call starts a new worker.
   */
  call<Name extends Method>(
    method: Name,
    ...args: Parameters<Session[Name]>
  ): Promise<ReturnType<Session[Name]>> {
    this.worker ??= this.start();
    this.worker.postMessage({ method, args } satisfies Request);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  /** Terminates the worker and rejects the pending calls, unless the worker is still loading. */
  abandon(): void {
    if (this.isReady) this.fail("it was abandoned");
  }

  private start(): Worker {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = () => this.fail("its code could not be loaded");
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if (data === "ready") this.isReady = true;
      else if ("failure" in data) this.fail(data.failure);
      else this.waiting.shift()?.resolve(data.result as never);
    };
    return worker;
  }

  private fail(cause: string): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.isReady = false;
    for (const { reject } of this.waiting.splice(0)) reject(new Error(cause));
  }
}
