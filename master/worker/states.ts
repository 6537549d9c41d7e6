// The states that only the master has, laid over a context's own.
import type { Context } from "../../shared/functions/context.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import type { StateDefinition } from "../../shared/functions/state.ts";
import { states as index } from "../modules.generated.ts";

export class MasterStates extends Catalogue<StateDefinition> {
  constructor(private readonly below: Catalogue<StateDefinition>) {
    super(below.noun, index);
  }

  override get modules(): string[] {
    return [...new Set([...super.modules, ...this.below.modules])].sort();
  }

  override hasModule(name: string): boolean {
    return super.hasModule(name) || this.below.hasModule(name);
  }

  override module(name: string): Promise<Map<string, StateDefinition>> {
    return super.hasModule(name) ? super.module(name) : this.below.module(name);
  }

  override peek(name: string): StateDefinition | undefined {
    return super.peek(name) ?? this.below.peek(name);
  }

  override settle(): Promise<void> {
    return this.below.settle();
  }

  override rescan(): void {
    this.below.rescan();
  }

  override whyMissing(name: string): string | undefined {
    return this.below.whyMissing(name);
  }
}

export const withMasterStates = <C extends Context>(context: C): C => ({
  ...context,
  states: new MasterStates(context.states),
});
