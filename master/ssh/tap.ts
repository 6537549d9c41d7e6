// Reads the output of a shell up to the marks that we have it print, each `MARKER:word:`.

import { PassThrough, type Readable } from "node:stream";
import { maxFrameBytes } from "../../shared/limits.ts";

const LONGEST_MARK = 100;

export class Tap {
  readonly #mark: RegExp;
  /** As latin1, which keeps every byte. */
  #chunks: string[] = [];
  #size = 0;
  #tail = "";
  #wake?: () => void;

  constructor(
    private readonly stream: Readable,
    marker: string,
    private readonly onOverflow: () => void,
  ) {
    this.#mark = new RegExp(`${marker}:(\\w+):`);
    stream.on("data", this.#take);
  }

  /** What has come since the last mark. */
  get text(): string {
    return Buffer.from(this.#chunks.join(""), "latin1").toString();
  }

  /** The next mark's word, and the text before it. */
  async next(): Promise<{ word: string; text: string }> {
    for (;;) {
      const all = this.#chunks.join("");
      const found = this.#mark.exec(all);
      if (found) {
        const rest = all.slice(found.index + found[0].length);
        [this.#chunks, this.#size, this.#tail] = [[rest], rest.length, rest.slice(-LONGEST_MARK)];
        return { word: found[1] ?? "", text: Buffer.from(all.slice(0, found.index), "latin1").toString() };
      }
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  /** Hands over the stream, from the last mark on. */
  release(): Readable {
    const rest = new PassThrough();
    this.stream.off("data", this.#take);
    rest.write(Buffer.from(this.#chunks.splice(0).join(""), "latin1"));
    return this.stream.pipe(rest);
  }

  readonly #take = (bytes: Buffer): void => {
    this.#size += bytes.length;
    if (this.#size > maxFrameBytes()) this.onOverflow();
    const chunk = bytes.toString("latin1");
    this.#chunks.push(chunk);
    if (this.#mark.test(this.#tail + chunk)) this.#wake?.();
    this.#tail = (this.#tail + chunk).slice(-LONGEST_MARK);
  };
}
