import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { useAction } from "../data/action.ts";
import { call, change, session } from "../data/client.ts";
import { Field, submitted } from "../parts/field.tsx";
import { Blank, Loading, Refusal } from "../parts/states.tsx";
import { link, replace } from "./address.ts";

export const Brand = () => (
  <span class="brand">
    <img src="icon.svg" width={26} height={26} alt="" />
    Saltern
  </span>
);

export function Entrance({ children }: { children: ComponentChildren }) {
  useEffect(() => {
    document.title = "Sign in · Saltern";
  }, []);
  return (
    <main class="entrance">
      <Brand />
      <div class="card">{children}</div>
    </main>
  );
}

const HOW = (
  <>
    Run <code>master ui</code> on the master, and open the link that it prints.
  </>
);

export function SignIn({ kinds }: { kinds: readonly string[] }) {
  const action = useAction();
  if (!kinds.length) {
    return (
      <Entrance>
        <Blank icon="lock" title="Sign in with a link">
          {HOW}
        </Blank>
      </Entrance>
    );
  }
  function signIn(field: (name: string) => string): void {
    const body = { username: field("username"), password: field("password"), kind: field("kind") || (kinds[0] ?? "") };
    action.run(async () => session.set(await change("signIn", { body })));
  }
  return (
    <Entrance>
      <form class="stack sign-in" onSubmit={(event) => signIn(submitted(event))}>
        <h1>Sign in</h1>
        <Field label="User name">
          {(field) => <input {...field} name="username" autocomplete="username" autocapitalize="off" required />}
        </Field>
        <Field label="Password">
          {(field) => <input {...field} name="password" type="password" autocomplete="current-password" required />}
        </Field>
        {kinds.length > 1 && (
          <Field label="Account kind">
            {(field) => (
              <select {...field} name="kind">
                {kinds.map((kind) => (
                  <option key={kind}>{kind}</option>
                ))}
              </select>
            )}
          </Field>
        )}
        <Refusal failure={action.failure} />
        <button type="submit" class="button primary" aria-disabled={action.busy}>
          Sign in
        </button>
        <p class="muted">No account? {HOW}</p>
      </form>
    </Entrance>
  );
}

/** The code is in the address's fragment, which no server or proxy is sent. Once used, it leaves the history. */
export function SignInByLink({ code }: { code: string }) {
  const action = useAction();
  useEffect(() => {
    action.run(async () => {
      session.set(await call("signInByLink", { body: { code } }));
      replace(link([]));
    });
  }, []);
  const onwards = (
    <a class="button" href={link([])}>
      Go to the dashboard
    </a>
  );
  return (
    <Entrance>
      {action.failure ? (
        <Blank icon="lock" tone="warn" title="This link did not sign you in" action={onwards}>
          {action.failure.message}
        </Blank>
      ) : (
        <Loading />
      )}
    </Entrance>
  );
}
