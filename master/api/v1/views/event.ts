import { MASK } from "../../../../shared/functions/secrets.ts";
import { orchestrations } from "../../../../shared/steps/orchestrations.ts";
import { str } from "../../../../shared/values/repr.ts";
import type { BusEvent } from "../../../bus/bus.ts";
import type { Master } from "../../../services.ts";
import type * as shapes from "../shapes/jobs.ts";
import { Mask } from "./mask.ts";
import { maskFor, maskOfJob } from "./results.ts";

const OF_JOB = /^salt\/job\/(\d{20})\/(?!new$)/;

/** A run's answer holds those of all its steps, which its own routes give, each with what is known of its secrets. */
const endsRun = ({ tag, data }: BusEvent): boolean =>
  /^salt\/run\/\d+\/ret$/.test(tag) && orchestrations.has(str(data.get("fun") ?? "").replace(/^runner\./, ""));

/** For one page or one stream. */
export function eventViewer(master: Master): (event: BusEvent) => Promise<shapes.BusEvent> {
  /** A job's returns come one after another. */
  let last: { jid: string; mask: Promise<Mask> } | undefined;
  return async (event) => {
    const { sequence, time, tag, sender } = event;
    const jid = OF_JOB.exec(tag)?.[1];
    if (jid && jid !== last?.jid) last = { jid, mask: maskOfJob(master, jid) };
    const mask = await maskFor(master, sender === undefined ? [] : [sender], jid ? await last?.mask : new Mask());
    const data = endsRun(event) ? new Map(event.data).set("return", MASK) : event.data;
    return { sequence, time, tag, sender, data: mask.data(data) };
  };
}
