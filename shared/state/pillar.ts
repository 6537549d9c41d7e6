import type { Context, PillarRequest, PillarSource } from "../functions/context.ts";
import type { Dict } from "../values/value.ts";

/** The context of one state run: its pillar is compiled anew for the request, and is seen by that run alone. */
export async function withPillar<C extends Context>(context: C, request: PillarRequest): Promise<C> {
  const outer = context.pillar;
  let inForce: Dict = await outer.compile(request);
  const pillar: PillarSource = {
    current: async () => inForce,
    compile: (other) => outer.compile({ ...request, ...other }),
    async refresh() {
      await outer.refresh();
      inForce = await outer.compile(request);
      return inForce;
    },
  };
  return { ...context, pillar };
}
