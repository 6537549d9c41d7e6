import { expect, test } from "vitest";
import { postgresUrl } from "./url.ts";

test.each(["p@ss/word", "p@ss/w#rd", "p@ss?word", "p@ss#word", "123/word", "pass/word"])(
  "the unencoded password %s is refused, and no part of it is taken for a host",
  (password) => {
    const urlWith = (text: string) => postgresUrl(`postgres://saltern:${text}@127.0.0.1:5432/saltern`);
    expect(() => urlWith(password)).toThrow("Percent-encode");
    expect(urlWith(encodeURIComponent(password))?.host).toBe("127.0.0.1:5432");
  },
);

test("a parameter's value may hold an @", () => {
  expect(postgresUrl("postgres://127.0.0.1/saltern?user=me@there")?.searchParams.get("user")).toBe("me@there");
});
