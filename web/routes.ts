/** The hub's HTTP answers, for requests that have been let in. */

import { type Context, Hono, type Next } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { codeOf, messageOf } from "../system/errors.ts";
import { toText } from "../term/bytes.ts";
import { keyIn } from "../wall/widgets/pictures/image_cache.ts";
import { asPng } from "../wall/widgets/pictures/image_worker_client.ts";
import { tokenOf } from "./access.ts";
import type { Grant } from "./grants.ts";
import { type Hub, MAX_PAGES } from "./hub.ts";
import { PageConnection } from "./page_connection.ts";

const KEPT_PAGES = 8;

/** The page's files, which the build leaves beside the program. They hold nothing private. */
const ASSETS = {
  "page.js": "text/javascript; charset=utf-8",
  "notifier.js": "text/javascript; charset=utf-8",
  "page.css": "text/css; charset=utf-8",
  "icon.svg": "image/svg+xml",
  "icon.png": "image/png",
};

/** What a request has been let in by. */
type Admitted = { Variables: { grant: Grant } };

/** Any other failure of a `+` is that of something behind the hub. */
const STATUSES: Record<string, 404 | 409 | undefined> = { "not found": 404, duplicate: 409 };

const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'", "blob:"],
    manifestSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
  // It would bind every other server that goes by this name.
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

function readAsset(name: string): Uint8Array<ArrayBuffer> {
  return Deno.readFileSync(new URL(name, import.meta.url));
}

/** A phone's home screen keeps no storage of the browser's, so its start has the token. */
function manifestFor({ token }: Grant): object {
  const icons = [{ src: "/app/icon.png", sizes: "512x512", type: "image/png" }];
  return {
    id: "/",
    name: "mux",
    start_url: `/?token=${token}`,
    scope: "/",
    display: "standalone",
    background_color: "#14171c",
    icons,
  };
}

function only(allowed: string): (c: Context) => Response {
  return (c) => c.json({ error: "method not allowed" }, 405, { allow: allowed });
}

/** Answers for `hub`. */
export function routes(hub: Hub): (request: Request) => Response | Promise<Response> {
  const app = new Hono<Admitted>();
  const page = toText(readAsset("index.html")),
    headers = (
      c: Context,
      next: Next,
    ): Promise<void> => (c.header("cache-control", "no-store"), next());
  const files = Object.entries(ASSETS).map(([name, type]) => {
    const bytes = readAsset(name);
    return [name, (c: Context): Response => c.body(bytes, 200, { "content-type": type })] as const;
  });

  // A reload shows no token, so the page itself is open to all, and shows the one that it has kept.
  app.get("/app/", HEADERS, headers, (c) => c.html(page));
  for (const [name, file] of files) app.get(`/app/${name}`, HEADERS, headers, file);

  app.use(async (c, next) => {
    const grant = hub.grants.find(tokenOf(c.req.raw));
    if (grant) return c.set("grant", grant), await next();
    const isPerson = c.req.method === "GET" && c.req.path === "/" &&
      c.req.header("accept")?.includes("text/html");
    if (!isPerson) return c.text("Unauthorized\n", 401);
    // The page says what to do, unless it has a token that still holds.
    await HEADERS(c, () => Promise.resolve(void (c.res = c.html(page, 401))));
  });

  // Before the headers are added, which an upgrade's answer cannot take.
  app.get("/socket", (c) => {
    if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
      return c.json({ error: "a WebSocket is expected" }, 426);
    }
    // Guests cannot take the places that the owner needs.
    const grant = c.get("grant");
    if (hub.pages.size >= (grant.tab ? MAX_PAGES - KEPT_PAGES : MAX_PAGES)) {
      return c.json({ error: "full", message: `the limit is ${MAX_PAGES} pages` }, 503);
    }
    const { socket, response } = Deno.upgradeWebSocket(c.req.raw);
    socket.onopen = () => new PageConnection(socket, hub, grant);
    return response;
  });
  app.use(HEADERS, headers);
  app.on(["PUT", "DELETE"], "*", only("GET, POST"));

  app.get("/", (c) => c.html(page));
  for (const [name, file] of files) app.get(`/${name}`, file);
  app.get("/manifest.json", (c) => c.json(manifestFor(c.get("grant"))));

  app.get("/tiles/:id/pictures/:picture{[0-9]{1,8}}/:part{place|image}", async (c) => {
    const pane = hub.sourceFor(c.get("grant"), c.req.param("id"));
    const picture = pane && await hub.imageCache.picture(pane, Number(c.req.param("picture")));
    if (c.req.param("part") === "place") {
      return c.json(picture ? { ...picture, key: keyIn(pane, picture.image.serial) } : null);
    }
    // It is wanted for as long as the page waits, which the body of an answer can tell.
    let isWanted = true;
    const wanted = (): boolean => isWanted;
    const body = new ReadableStream({
      async start(stream): Promise<void> {
        const png = picture &&
          await asPng(await hub.imageCache.original(pane, picture.image, wanted), wanted);
        if (png) stream.enqueue(png);
        stream.close();
      },
      cancel: () => void (isWanted = false),
    });
    return c.body(body, 200, { "content-type": "image/png" });
  });

  app.get("/tiles", (c) => {
    hub.wall.workspaces.refresh();
    const grant = c.get("grant");
    return c.json(hub.grants.holds(grant) ? hub.listPanes(grant.tab) : []);
  }).all(only("GET"));
  app.post("/tiles/:id{0|[1-9][0-9]*}", async (c) => {
    if (hub.readOnly || c.get("grant").tab) {
      return c.json({ error: "read-only", message: "this wall is read-only" }, 403);
    }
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
