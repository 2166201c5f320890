/** The hub's HTTP answers, for requests that have been let in. */

import { type Context, Hono } from "hono";
import { setCookie } from "hono/cookie";
import { secureHeaders } from "hono/secure-headers";
import { codeOf, messageOf } from "../system/errors.ts";
import type { Gate } from "./access.ts";
import type { Hub } from "./hub.ts";
import { PageConnection } from "./page_connection.ts";

/** Far more than anyone opens. */
export const MAX_PAGES = 64;

/** The page's files, which the build leaves beside the program. */
const ASSETS = {
  "page.js": "text/javascript; charset=utf-8",
  "page.css": "text/css; charset=utf-8",
  "icon.svg": "image/svg+xml",
};

/** Any other failure of a `+` is that of something behind the hub. */
const STATUSES: Record<string, 404 | 409 | undefined> = { "not found": 404, duplicate: 409 };

const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
  // It would bind every other server that goes by this name.
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

function readAsset(name: string): string {
  return Deno.readTextFileSync(new URL(name, import.meta.url));
}

function only(allowed: string): (c: Context) => Response {
  return (c) => c.json({ error: "method not allowed" }, 405, { allow: allowed });
}

/** Answers for `hub`. */
export function routes(hub: Hub, gate: Gate): (request: Request) => Response | Promise<Response> {
  const app = new Hono();
  const page = readAsset("index.html");

  // Before the headers are added, which an upgrade's answer cannot take.
  app.get("/socket", (c) => {
    if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
      return c.json({ error: "a WebSocket is expected" }, 426);
    }
    if (hub.pages.size >= MAX_PAGES) {
      return c.json({ error: "full", message: `the limit is ${MAX_PAGES} pages` }, 503);
    }
    const { socket, response } = Deno.upgradeWebSocket(c.req.raw);
    socket.onopen = () => new PageConnection(socket, hub);
    return response;
  });
  app.use(HEADERS, (c, next) => (c.header("cache-control", "no-store"), next()));
  app.on(["PUT", "DELETE"], "*", only("GET, POST"));

  app.get("/", (c) => {
    const secure = c.req.url.startsWith("https:");
    setCookie(c, gate.cookie, gate.token, { httpOnly: true, sameSite: "Strict", secure });
    return c.html(page);
  });
  for (const [name, type] of Object.entries(ASSETS)) {
    const text = readAsset(name);
    app.get(`/${name}`, (c) => c.body(text, 200, { "content-type": type }));
  }

  app.get("/tiles", async (c) => {
    await hub.wall.refresh();
    return c.json(hub.listPanes());
  }).all(only("GET"));
  app.post("/tiles/:id{0|[1-9][0-9]*}", async (c) => {
    if (hub.readOnly) return c.json({ error: "read-only", message: "this wall is read-only" }, 403);
    try {
      const id = await hub.addBeside(Number(c.req.param("id")));
      return c.json(hub.listPanes().find((pane) => pane.id === id) ?? { id });
    } catch (error) {
      const code = codeOf(error);
      return c.json({ error: code, message: messageOf(error) }, STATUSES[code] ?? 502);
    }
  });
  app.notFound((c) => c.json({ error: "not found" }, 404));
  app.onError((error, c) => c.json({ error: "bad request", message: messageOf(error) }, 400));
  return app.fetch;
}
