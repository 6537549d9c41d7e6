import { Fragment } from "preact";
import { may } from "../data/client.ts";
import { link } from "../shell/address.ts";

/** Who started something. What a reaction starts runs as `Reactor:ID`, which leads back to its cause. */
export function User({ name }: { name: string }) {
  const reaction = /^Reactor:(\d+)$/.exec(name)?.[1];
  if (!reaction || !may("readReactions")) return <>{name}</>;
  return (
    <a class="link" href={link(["reactions", reaction])}>
      A reaction
    </a>
  );
}

/** Its lines break only between bytes. */
export const Fingerprint = ({ of }: { of: string }) => (
  <code>
    {of.split(/(?<=:)/).map((byte, i) => (
      <Fragment key={i}>
        {byte}
        <wbr />
      </Fragment>
    ))}
  </code>
);
