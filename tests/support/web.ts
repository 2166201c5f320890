/** `mux web` and Chromium, for tests and the benchmark. */

import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  firefox,
  type Page,
} from "playwright-core";
import { toText } from "../../term/bytes.ts";
import type { ListedPane } from "../../web/hub.ts";
import { type Laptop, PATIENCE_MS, until } from "./laptop.ts";
import { everyCopyOf } from "./programs.ts";

/** A running `mux web`. */
export class Hub implements AsyncDisposable {
  stdout = "";
  stderr = "";

  private constructor(readonly child: Deno.ChildProcess) {
    for (const name of ["stdout", "stderr"] as const) {
      child[name].pipeTo(
        new WritableStream({ write: (bytes) => void (this[name] += toText(bytes)) }),
      );
    }
  }

  static async start(box: Pick<Laptop, "spawn">, ...args: string[]): Promise<Hub> {
    const hub = new Hub(box.spawn(["web", "--port", "0", ...args]));
    await hub.child.stdin.close();
    await until(() => hub.stdout.includes("\n"), "the hub's address");
    return hub;
  }

  get url(): URL {
    return new URL(this.stdout.split("\n")[0]);
  }

  get token(): string {
    return this.url.searchParams.get("token")!;
  }

  /** The status and the JSON answer of a request that shows the token. */
  async ask(method: string, path: string, token = this.token) {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(new URL(path, this.url), { method, headers });
    return { status: response.status, body: await response.json().catch(() => undefined) };
  }

  async tiles(): Promise<ListedPane[]> {
    return (await this.ask("GET", "/tiles")).body;
  }

  /** Waits until the panes are as `wanted` spells them: `SESSION:STATE`, with spaces between. */
  async shows(wanted: string): Promise<ListedPane[]> {
    let tiles: ListedPane[] = [];
    await until(async () => {
      tiles = await this.tiles();
      return tiles.map(({ session, state }) => `${session}:${state}`).join(" ") === wanted;
    }, `the tiles ${wanted}`);
    return tiles;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      this.child.kill();
    } catch { /* The test has stopped it. */ }
    await this.child.status;
  }
}

/** The browser of the page's tests: `chromium`, or with `MUX_TEST_BROWSER`, `firefox-esr`. */
export const BROWSER = Deno.env.get("MUX_TEST_BROWSER") ?? "chromium";

export function launchBrowser(): Promise<Browser> {
  // Its every request but those to loopback goes to a closed port.
  const firefoxUserPrefs = {
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 1,
    "network.proxy.socks_remote_dns": true,
    "dom.events.testing.asyncClipboard": true,
    "dom.w3c_touch_events.enabled": 1,
  };
  if (BROWSER !== "chromium") {
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: everyCopyOf(BROWSER)[0],
      firefoxUserPrefs,
    });
  }
  // Names lead nowhere, so a link that is opened stays on this machine.
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"];
  return chromium.launch({ executablePath: everyCopyOf("chromium")[0], args });
}

/** A tab, and all that its console has complained of. */
export class Tab implements AsyncDisposable {
  readonly complaints: string[] = [];

  private constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.complaints.push(error.message));
    page.on("console", (entry) => entry.type() === "error" && this.complaints.push(entry.text()));
  }

  static async open(browser: Browser, url: URL, options: BrowserContextOptions = {}): Promise<Tab> {
    const permissions = BROWSER === "chromium" ? ["clipboard-read", "clipboard-write"] : [];
    const viewport = { width: 1280, height: 720 };
    const tab = new Tab(
      await (await browser.newContext({ viewport, permissions, ...options })).newPage(),
    );
    await tab.page.goto(url.href);
    return tab;
  }

  pane(session: string) {
    return this.page.locator(`.pane[aria-label$="#${session}"]`);
  }

  /** The text that is in front in a pane. */
  row(session: string, text: string | RegExp) {
    return this.pane(session).locator(".row", { hasText: text })
      .first();
  }

  async shows(session: string, text: string | RegExp): Promise<void> {
    await this.row(session, text).waitFor();
  }

  /** Where a row is. It has no box for a moment while its screen is drawn afresh. */
  async placeOf(session: string, text: string | RegExp) {
    let box;
    await until(
      async () => (box = await this.row(session, text).boundingBox()) !== null,
      `${text}`,
    );
    return box!;
  }

  /** Waits until a script is true. Playwright's own wait needs an `eval`, which the page forbids. */
  holds(script: string): Promise<void> {
    return until(() => this.page.evaluate(script), script);
  }

  async focusIs(session: string): Promise<void> {
    await this.pane(session).and(this.page.locator(".focused")).waitFor();
  }

  async chord(key: string): Promise<void> {
    await this.page.keyboard.press("Control+\\");
    await this.page.keyboard.press(key);
  }

  /** Firefox's driver has no finger, so there the mouse stands in for one, here and in a swipe. */
  tap(name: string): Promise<void> {
    return this.page.getByRole("button", { name, exact: true })
      [BROWSER === "chromium" ? "tap" : "click"]();
  }

  /** Drags one finger in a straight line, in ten moves. */
  async swipe(from: [number, number], to: [number, number]): Promise<void> {
    if (BROWSER !== "chromium") {
      await this.page.mouse.move(...from);
      return await this.page.mouse.wheel(Math.round(from[0] - to[0]), Math.round(from[1] - to[1]));
    }
    const input = await this.page.context().newCDPSession(this.page);
    for (let i = 0; i <= 10; i++) {
      const [x, y] = from.map((start, axis) => start + (to[axis] - start) * i / 10);
      const type = i === 0 ? "touchStart" : "touchMove";
      await input.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y }] });
    }
    // The finger rests before it lifts, so that nothing is flung.
    const timestamp = Date.now() / 1000 + 1;
    await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [], timestamp });
  }

  async drag(from: [number, number], to: [number, number]): Promise<void> {
    const { mouse } = this.page;
    await mouse.move(...from);
    await mouse.down();
    await mouse.move(...to, { steps: 3 });
    await mouse.up();
  }

  /** The middle of the cell at which `text` starts. */
  async cellOf(session: string, text: string, offset = 0): Promise<[number, number]> {
    const { x, y, height } = await this.placeOf(session, text), row = this.row(session, text);
    const column = (await row.textContent())!.indexOf(text) + offset;
    const size = await this.page.evaluate<number>(
      `parseFloat(document.querySelector('.pane[aria-label$="#${session}"] .screen').style.fontSize)`,
    );
    return [x + (column + 0.5) * size * 0.602, y + height / 2];
  }

  /** Firefox now and then refuses one read. */
  async clipboard(): Promise<string> {
    const read = () => this.page.evaluate<string>("navigator.clipboard.readText()");
    return await read().catch(read);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const folder = Deno.env.get("MUX_TEST_SCREENSHOTS");
    if (folder && !this.page.isClosed()) {
      await this.page.screenshot({ path: `${folder}/${Date.now()}.png` });
    }
    await this.page.context().close();
  }
}

export const PHONE = { viewport: { width: 390, height: 740 }, hasTouch: true, isMobile: true };

/** A way to open tabs in one browser for all of a file's tests, because it is slow to start. */
export function sharedBrowser() {
  let browser: Browser | undefined;
  Deno.test.afterAll(() => browser?.close());
  return async (url: URL, options?: BrowserContextOptions) =>
    Tab.open(browser ??= await launchBrowser(), url, options);
}

export function numberedLines(count: number, text = "") {
  return Array.from({ length: count }, (_, i) => `line ${i}.${text}\r\n`).join("");
}
