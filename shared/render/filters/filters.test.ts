import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { testContext } from "../../../test/support/context.ts";
import { reprOf } from "../../jinja/objects.ts";
import { adopt, drive } from "../../jinja/pending.ts";
import { type Data, toValue } from "../../values/value.ts";
import { saltFilters } from "./table.ts";

async function apply(name: string, ...args: Data[]): Promise<string> {
  const filter = saltFilters(testContext())[name];
  if (!filter) throw new Error(`There is no filter ${name}`);
  return reprOf(await drive(adopt(filter(args.map(toValue), new Map()))));
}

test.each<[string, Data[], string]>([
  ["permutations", [[1, 2]], "[(1, 2), (2, 1)]"],
  ["combinations", ["abc", 2], "[('a', 'b'), ('a', 'c'), ('b', 'c')]"],
  ["unique", [[1, true, "1", [2], [2], null, null]], "[1, '1', [2], None]"],
  ["flatten", [[1, null, ["null", [2, [3]]]], 2], "[1, 2, [3]]"],
  ["min", [["a", "B"]], "'B'"],
  ["max", [[[1, 2], [1, 10], [1]]], "[1, 10]"],
  ["human_to_bytes", ["1.5K"], "1536"],
  ["to_snake_case", ["HTTPServerV2"], "'http_server_v2'"],
  ["path_join", ["a/", "../b/", "/c/"], "'b/c'"],
  ["regex_match", ["db-7", "(\\w+)-(\\d)(x)?"], "('db', '7', None)"],
  ["regex_search", ["ABC", "(b)", true], "('B',)"],
  ["append_dict_key_value", [{ a: 1 }, "a:b", 2], "{'a': {'b': [2]}}"],
  ["compare_dicts", [{ a: null }, { b: 1 }], "{'a': {'old': None, 'new': ''}, 'b': {'old': '', 'new': 1}}"],
  ["json_query", [{ m: [{ n: "a", up: true }, { n: "b" }] }, "m[?up].n"], "['a']"],
  ["tojson", ["<é>"], `'"\\\\u003c\\\\u00e9\\\\u003e"'`],
  ["uuid", ["node1"], "'8a0c7e8b-3ad9-5728-af64-3096abcac606'"],
  ["strftime", [1614819723, "%a %j %U %c %-d %%"], "'Thu 063 09 Thu Mar  4 01:02:03 2021 4 %'"],
  ["strftime", ["2002/12/25"], "'2002-12-25'"],
  ["ipaddr", [["2001:DB8:0:0:1::", "8.8.8.8", "10.0.0.1/255.0.0.0"], "private"], "['10.0.0.1/8', '2001:db8:0:0:1::']"],
  ["network_hosts", ["fe80::/126"], "['fe80::1', 'fe80::2', 'fe80::3']"],
  ["network_size", ["fe80::1/64"], "18446744073709551616"],
  ["xml", [{ r: { a: "<", i: [1] } }], `'<?xml version="1.0" ?>\\n<r a="&lt;">\\n <i>1</i>\\n</r>\\n'`],
])("%s%j", async (name, args, expected) => {
  expect(await apply(name, ...args)).toBe(expected);
});

test.each<[string, Data[], RegExp]>([
  ["network_hosts", ["::/64"], /too many to list/],
  ["is_ip", ["::1", "privat"], /Did you mean 'private'/],
  ["base64_decode", ["abc"], /not Base64/],
  ["json_query", [{}, "a[?"], /JMESPath query/],
  ["append_dict_key_value", [{ a: 1 }, "a", 2], /only a list/],
  ["file_hashsum", ["/no/such/file"], /no\/such\/file/],
  ["strftime", ["some day"], /must be seconds since 1970/],
])("%s refuses %j", async (name, args, message) => {
  await expect(apply(name, ...args)).rejects.toThrow(message);
});

test("a seed fixes a shuffle", async () => {
  const items = [..."abcdefghij"];
  expect(await apply("random_shuffle", items, "x")).toBe(await apply("random_shuffle", items, "x"));
  expect(await apply("random_shuffle", items, "x")).not.toBe(await apply("random_shuffle", items, "y"));
});

test("tells text files from binary ones", async () => {
  const folder = `${testContext().root}/out`;
  fs.writeFileSync(`${folder}/text`, "é\n");
  fs.writeFileSync(`${folder}/binary`, "a\0");
  expect([await apply("is_text_file", `${folder}/text`), await apply("is_bin_file", `${folder}/text`)]).toEqual([
    "True",
    "False",
  ]);
  expect([await apply("is_bin_file", `${folder}/binary`), await apply("is_bin_file", folder)]).toEqual([
    "True",
    "False",
  ]);
  expect(await apply("list_files", folder)).toBe(`['${folder}', '${folder}/binary', '${folder}/text']`);
});

test("asks a server on loopback", async () => {
  const server = http.createServer((_, response) => response.end("hello"));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  expect(await apply("dns_check", "127.0.0.1", port)).toBe("'127.0.0.1'");
  expect(await apply("http_query", `http://127.0.0.1:${port}/`)).toContain("'body': 'hello'");
});
