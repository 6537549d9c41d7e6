import { useEffect } from "preact/hooks";
import { session } from "../data/client.ts";
import { SELDOM_MS, useResource } from "../data/resource.ts";
import { useStore } from "../data/store.ts";
import { Trouble } from "../parts/states.tsx";
import { useAddress } from "./address.ts";
import { Shell } from "./shell.tsx";
import { Entrance, SignIn, SignInByLink } from "./sign-in.tsx";

/** Asking again and again finds out when a session has ended, and when the master is away or back. */
function Signed() {
  const { data, failure } = useResource("getSession", {}, { every: SELDOM_MS });
  useEffect(() => data && session.set(data), [data]);
  const known = useStore(session);
  if (known?.user) return <Shell key={known.user.name} user={known.user.name} />;
  if (known) return <SignIn kinds={known.kinds} />;
  return failure ? (
    <Entrance>
      <Trouble failure={failure} />
    </Entrance>
  ) : null;
}

export function App() {
  const [section, code] = useAddress().path;
  return section === "sign-in" && code ? <SignInByLink key={code} code={code} /> : <Signed />;
}
