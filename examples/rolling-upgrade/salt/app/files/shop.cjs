// The application that is upgraded. It answers with its version, after `?wait=MILLISECONDS`.
// A version with "broken" in its name starts, and fails every request.
const fs = require("node:fs");
const http = require("node:http");

const version = fs.readFileSync("release", "utf8").trim();

const server = http.createServer((request, response) => {
  const wait = Number(new URL(request.url, "http://shop").searchParams.get("wait"));
  setTimeout(() => response.writeHead(version.includes("broken") ? 500 : 200).end(`${version}\n`), wait);
});

server.listen(Number(process.argv[2]), "127.0.0.1", () => fs.writeFileSync("shop.pid", `${process.pid}`));
