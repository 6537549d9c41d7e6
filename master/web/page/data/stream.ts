import { useEffect, useState } from "preact/hooks";
import type { Answer } from "../../../api/v1/shapes/routes.ts";
import { type Request, refresh, urlOf } from "./client.ts";
import { useStore, visible } from "./store.ts";

type Stream = "followRun" | "followEvents";

/** A busy master sends thousands of messages a second, so they are drawn in batches. */
const BATCH_MS = 100;
const RETRY_MS = 1000;

interface Following<Name extends Stream, Data> {
  readonly isOn: boolean;
  /** Asks for what came after this data. */
  after(data: Data): Request<Name>;
  fold(data: Data, messages: Answer<Name>[]): Data;
}

/** Gives `start` with a stream's messages folded in. A browser does not tell why a stream broke, so plain requests find out, and bring a new `start`. */
export function useFollowed<Name extends Stream, Data>(
  name: Name,
  start: Data | undefined,
  { isOn, after, fold }: Following<Name, Data>,
): Data | undefined {
  const [folded, setFolded] = useState<{ start: Data; data: Data }>();
  const current = folded && folded.start === start ? folded.data : start;
  const isVisible = useStore(visible);
  useEffect(() => {
    if (!start || !current || !isOn || !isVisible) return;
    const source = new EventSource(urlOf(name, after(current)));
    const arrived: Answer<Name>[] = [];
    let data: Data = current;
    let retry: number | undefined;
    const draw = setInterval(() => {
      if (!arrived.length) return;
      data = fold(data, arrived.splice(0));
      setFolded({ start, data });
    }, BATCH_MS);
    function closed(): void {
      source.close();
      retry = setTimeout(refresh, RETRY_MS);
    }
    source.addEventListener("message", (message) => arrived.push(JSON.parse(message.data)));
    source.addEventListener("end", closed);
    source.addEventListener("error", closed);
    return () => {
      source.close();
      clearInterval(draw);
      clearTimeout(retry);
    };
  }, [start, isOn, isVisible]);
  return current;
}
