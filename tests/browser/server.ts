// A static server on localhost that, like most hosts, serves the site from a sub-path.

import fs from "node:fs/promises";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";

export const DIST = path.resolve(process.env.DIST ?? path.join(import.meta.dirname, "../../dist"));

const SUB_PATH = "/some/path/";
const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webp": "image/webp",
};

export interface Site {
  url: string;
  /** Can be changed while it serves, as a deployment does. */
  folder: string;
  close(): Promise<void>;
}

/** Port 0 takes any that is free. */
export async function serve(folder: string, port = 0): Promise<Site> {
  const server = http.createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const file = path.join(site.folder, pathname.slice(SUB_PATH.length) || "index.html");
    const body = pathname.startsWith(SUB_PATH) ? await fs.readFile(file).catch(() => null) : null;
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[path.extname(file)] ?? "text/plain" }).end(body);
  });
  await new Promise<void>((resolve) => server.listen(port, "127.0.0.1", resolve));
  const site: Site = {
    url: `http://localhost:${(server.address() as AddressInfo).port}${SUB_PATH}`,
    folder,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
  return site;
}
