import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";

/** An HTTP server on loopback that keeps what it was asked. `answer` gives `{status, headers, body}`. */
export async function serve(answer, { host = "127.0.0.1", port = 0, socket = "" } = {}) {
  const requests = [];
  const server = http.createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: (await buffer(incoming).catch(() => "")).toString() };
    requests.push(request);
    const given = (await answer(request)) ?? {};
    response.writeHead(given.status ?? 200, given.headers).end(given.body);
  });
  await once(socket ? server.listen(socket) : server.listen(port, host), "listening");
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://${host}:${server.address().port}`, port: server.address().port, requests, close };
}
