import type { BusEvent } from "../../../bus/bus.ts";
import type { Master } from "../../../services.ts";
import type * as shapes from "../shapes/jobs.ts";
import { maskFor } from "./results.ts";

export async function eventView(
  master: Master,
  { sequence, time, tag, sender, data }: BusEvent,
): Promise<shapes.BusEvent> {
  const mask = await maskFor(master, sender === undefined ? [] : [sender]);
  return { sequence, time, tag, sender, data: mask.data(data) };
}
