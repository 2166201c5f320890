import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { decode } from "fast-png";
import { BackendBox } from "../support/backends.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, saveWall, untilLive } from "../support/remote.ts";
import { BROWSER, Hub, numberedLines, PHONE, sharedBrowser } from "../support/web.ts";

const NEEDS = [BROWSER];

const open = sharedBrowser();

testWith(NEEDS, "the page and a terminal share one wall, and only typing resizes", async () => {
  await using desk = new Desk();
  const wall = await desk.wall(["a", "b"]);
  await desk.sized("a", "75x29");
  await using hub = await Hub.start(desk);
  await using tab = await open(hub.url);
  const { page } = tab;
  await tab.shows("b", "$");
  equal(page.url(), `${hub.url.origin}/app/`);
  equal(await page.evaluate("document.cookie"), "");
  await page.reload();
  await tab.focusIs("a");
  await tab.shows("a", "$");
  await tab.chord("z");
  await tab.pane("b").waitFor({ state: "hidden" });
  await tab.chord("z");
  await tab.chord("ArrowRight");
  await tab.focusIs("b");

  await page.keyboard.type("echo sum$((20+22))\n");
  await wall.waitFor("sum42");
  await tab.shows("b", "sum42");
  const sizes = (await desk.list()).map(({ cols, rows }) => `${cols}x${rows}`);
  equal(sizes[0], "75x29");
  ok(!sizes[1].endsWith("x29"), sizes[1]);

  await tab.pane("a").getByRole("button", { name: "New session beside" }).click();
  await tab.focusIs("0");
  await becomes(() => desk.saved(), ["a", "0", "b"]);
  await untilLive(wall, 3);
  const widths = await Promise.all(["a", "0", "b"].map((name) => tab.pane(name).boundingBox()));
  same(widths.map((box) => Math.round(box!.width / 320)), [1, 1, 2]);

  same(tab.complaints, []);
  await page.close();
  await until(async () => (await desk.session("b")).rows === 29, "the terminal's size to return");
});

testWith(NEEDS, "keys, pastes, the mouse, copies, links and history work on the page", async () => {
  await using desk = new Desk();
  const probe = await desk.probe("p");
  saveWall(desk, [`${desk.local}#p`]);
  await using hub = await Hub.start(desk);
  await using tab = await open(hub.url);
  const { page } = tab, { keyboard, mouse } = page;
  const long = "0123456789".repeat(12);
  await probe.print(`${long}\r\n\x1b[38;2;1;2;3m👨‍👩‍👧 ❤️ ready\x1b[0m\r\n\x1b[?1h\x1b[?2004h`);
  await tab.shows("p", "ready");
  const colour = "getComputedStyle([...document.querySelectorAll('.row span')]" +
    ".find((span) => span.textContent.includes('ready'))).color";
  equal(await page.evaluate(colour), "rgb(1, 2, 3)");
  await probe.print("\x1b[30;42mblack on green\x1b[0m\r\n");
  await tab.shows("p", "black on green");
  const legible: string = await page.evaluate(colour.replace("ready", "black on green"));
  ok(Number(/\d+/.exec(legible)![0]) > 200, legible);

  const corner = (await tab.row("p", "0123").boundingBox())!;
  for (let i = 0; i < 3; i++) await mouse.click(corner.x + 20, corner.y + 5);
  await until(async () => await tab.clipboard() === long, "the wrapped line to be copied whole");

  const ready = (await tab.row("p", "ready").boundingBox())!;
  await mouse.move(ready.x + 300, ready.y + 5);
  await mouse.down();
  await mouse.move(ready.x + 1, 5, { steps: 3 });
  await mouse.up();
  await until(async () => await tab.clipboard() !== long, "a copy that ends outside its pane");

  await page.evaluate(`navigator.clipboard.writeText("é\\n\\x1b[201~\\x1c${"x".repeat(100_000)}")`);
  await keyboard.press("Control+Shift+V");
  await probe.receives(`\x1b[200~é\r[201~\x1c${"x".repeat(100_000)}\x1b[201~`);
  for (const key of ["ArrowUp", "Escape", "Tab", "Control+c", "Control+\\", "Control+\\"]) {
    await keyboard.press(key);
  }
  await probe.receives("\x1bOA\x1b\t\x03\x1c");
  await probe.print("\x1b[?1000hmouse");
  await tab.shows("p", "mouse");
  await mouse.click(corner.x + 3, corner.y + 5);
  await probe.receives("\x1b[M !!\x1b[M#!!");
  await probe.print(`\x1b[?1000l\x1b]52;c;${btoa("by the program")}\x07`);
  await until(async () => await tab.clipboard() === "by the program", "the program's copy");

  const link = (target: string, text: string) => `\x1b]8;;${target}\x07${text}\x1b]8;;\x07\r\n`;
  await probe.print(
    `\x1b[H\x1b[2J${link("javascript:alert(1)", "script")}${link("file:///etc/passwd", "file")}` +
      `${link("https://example.test/named", "named")}http://example.test/plain.\r\n`,
  );
  await page.evaluate("globalThis.opened = []; globalThis.open = (link) => opened.push(link); 0");
  for (const text of ["script", "file", "named", "plain"]) {
    const { x, y } = await tab.placeOf("p", text);
    await mouse.move(x + 12, y + 200);
    await mouse.move(x + 12, y + 8);
    await page.locator(".on-link").waitFor({
      state: /script|file/.test(text) ? "detached" : "visible",
    });
    await mouse.click(x + 12, y + 8);
  }
  same(await page.evaluate("opened"), ["https://example.test/named", "http://example.test/plain"]);

  await probe.print(numberedLines(300));
  await tab.shows("p", "line 299.");
  await mouse.wheel(0, -2000);
  await tab.pane("p").getByText(/^scroll [1-9]/).waitFor();
  await mouse.wheel(0, -20_000);
  await tab.shows("p", "line 0.");
  await probe.print("newer\x1b]2;printed\x07");
  await tab.pane("p").getByText("printed").waitFor();
  await tab.shows("p", "line 0.");
  // Typing goes back to the prompt, and is not lost on the way.
  await keyboard.type("z");
  await tab.shows("p", "newer");
  await probe.receives("z");
  same(tab.complaints, []);
});

testWith(NEEDS, "the page shows cards and marks as text, and comes back by itself", async () => {
  await using desk = new Desk();
  const probe = await desk.probe("p"), markup = `--sock ${desk.home}/<img src=x onerror=alert(1)>`;
  saveWall(desk, [`${desk.local}#absent`, `${desk.local}#p`, `${markup}#far`]);
  await using hub = await Hub.start(desk);
  using relay = await TcpRelay.start(Number(hub.url.port));
  const url = Object.assign(hub.url, { port: relay.port });
  await using tab = await open(url);
  const { page } = tab;
  await tab.pane("far").getByText("<img src=x onerror=alert(1)> is unreachable").waitFor();
  await probe.print("\x1b]2;<b>title</b>\x07\x07");
  await tab.pane("p").getByText("<b>title</b>").waitFor();
  await tab.pane("p").getByText("bell").waitFor();
  equal(await page.locator("img, b").count(), 0);

  await tab.pane("absent").getByText("absent is gone").waitFor();
  equal(await tab.pane("absent").getByRole("button", { name: "Scroll back" }).count(), 0);
  await page.keyboard.press("Enter");
  await tab.shows("absent", "$");
  await tab.chord("a");
  await tab.focusIs("p");
  await until(async () => (await desk.session("p")).mark === undefined, "the mark to clear");

  relay.cut();
  await page.getByText("Offline").waitFor();
  await page.keyboard.type("held");
  await page.getByText("keys are held").waitFor();
  await probe.print("meanwhile");
  relay.restore();
  await tab.shows("p", "meanwhile");
  await page.getByText("Offline.").waitFor({ state: "hidden" });
  await page.keyboard.type(" too\nkept");
  await probe.receives("held too\rkept");
});

testWith(
  NEEDS,
  "a phone gets one pane, a switcher and a row of keys, in its own theme",
  async () => {
    await using desk = new Desk();
    await desk.create("a");
    const probe = await desk.probe("p");
    saveWall(desk, [`${desk.local}#a`, `${desk.local}#p`]);
    await using hub = await Hub.start(desk);
    const viewport = { width: 390, height: 740 };
    await using tab = await open(hub.url, {
      viewport,
      hasTouch: true,
      isMobile: true,
      colorScheme: "dark",
    });
    const { page } = tab,
      tap = (name: string) => tab.tap(name);
    await tab.shows("a", "$");
    equal(await page.locator(".pane:visible").count(), 1);
    await tap("2 local#p");
    await tab.focusIs("p");

    await probe.print(numberedLines(300, "text under the finger ".repeat(3)));
    await tab.shows("p", "line 299.");
    await tab.swipe([300, 150], [100, 180]);
    await tab.holds("document.querySelector('.focused .screen').scrollLeft > 0");
    const row = (await tab.row("p", "line 299.").boundingBox())!.height;
    await tab.swipe([100, 200], [100, 200 + row * 30]);
    await tab.shows("p", "line 250.");
    await tab.swipe([100, 200], [100, 200 + row * 30]);
    await tab.shows("p", "line 220.");
    await tap("Escape");
    await probe.print("\x1b[?1049hpager");
    await tab.shows("p", "pager");
    await tab.swipe([100, 300], [100, 300 - row * 8]);
    await probe.receives("\x1b[B".repeat(6));
    equal((await desk.session("p")).cols, 80);

    for (const name of ["Escape", "Tab", "Up", "Ctrl", "Left", "Ctrl"]) await tap(name);
    await page.keyboard.type("cc");
    await probe.receives("\x1b\t\x1b[A\x1b[1;5D\x03c");
    ok((await desk.session("p")).cols < 60);
    await page.evaluate("navigator.clipboard.writeText('pasted')");
    await tap("Paste");
    await probe.receives("pasted");

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    // Firefox's driver cannot set the system's scheme.
    if (BROWSER !== "chromium") await tap("Light or dark");
    equal(await background(), "rgb(20, 23, 28)");
    await tap("Light or dark");
    equal(await background(), "rgb(255, 255, 255)");
    await page.setViewportSize({ width: 1024, height: 768 });
    await tab.shows("a", "$");
    equal(await page.locator("#keys").isVisible(), BROWSER === "chromium");
    same(tab.complaints, []);
  },
);

testWith(
  NEEDS,
  "the wheel pans a tall session, scrolls programs, and resizes nothing",
  async () => {
    await using desk = new Desk();
    const probe = await desk.probe("p");
    saveWall(desk, [`${desk.local}#p`]);
    await probe.print(numberedLines(50));
    await using hub = await Hub.start(desk);
    await using tab = await open(hub.url, { viewport: { width: 800, height: 200 } });
    const { page } = tab,
      { mouse } = page,
      panned = "document.querySelector('.pane .screen').scrollTop";
    await tab.shows("p", "line 49.");
    await mouse.move(12, 70);
    await probe.print("\x1b[?1049h\x1b[?1h\x1b[Hpager\x1b[24Hend");
    await tab.shows("p", "end");
    await mouse.wheel(0, -500);
    await tab.holds(`${panned} < 0`);
    await tab.shows("p", "pager");
    const row = (await tab.row("p", "pager").boundingBox())!.height;
    await until(async () => (await tab.row("p", "pager").boundingBox())!.y > 40, "the top row");
    await mouse.wheel(0, -Math.round(row * 4.5));
    await probe.receives("\x1bOA".repeat(3));
    await probe.print("\x1b[?1000h\x1b[?1006hmouse");
    await tab.shows("p", "mouse");
    await mouse.wheel(0, -row * 5);
    await probe.receives("\x1b[<64;1;2M".repeat(2));
    equal((await desk.session("p")).rows, 24);
    same(tab.complaints, []);
  },
);

testWith(
  [...NEEDS, "sshd", "tmux"],
  "the keyboard alone works a backend's chooser, and buttons leave it in the pane",
  async () => {
    await using far = await BackendBox.start();
    await using desk = new Desk();
    desk.write(`${desk.home}/ssh_config`, far.sshd.clientConfig());
    await far.sh("tmux new -d -s one; tmux new -d -s two");
    await desk.create("a");
    saveWall(desk, [`${desk.local}#a`]);
    const wall = desk.open(["box", "--backend", "tmux", "--on-connect", "ask"]);
    await wall.waitFor("Attach to two");
    await wall.close();
    await using hub = await Hub.start(desk);
    await using tab = await open(hub.url);
    const { page } = tab, { keyboard } = page;
    await page.getByText("Attach to two").waitFor();
    await tab.chord("1");
    await tab.focusIs("a");
    await tab.chord("2");
    await page.getByText("Attach to two").waitFor();
    await keyboard.press("ArrowDown");
    await page.locator(".choices button:nth-child(2)[aria-current=true]").waitFor();
    const chosen = await page.locator(".choices [aria-current=true]").textContent();
    const name = /^Attach to (\w+)/.exec(chosen!)![1];
    equal(await page.locator(".choices button").nth(1).textContent(), chosen);
    await keyboard.press("Enter");
    await tab.shows(`tmux:${name}`, `[${name}]`);

    await tab.chord("s");
    await keyboard.press("Escape");
    for (const name of ["Light or dark", "Go to", "Esc close"]) {
      await page.getByRole("button", { name, exact: true }).click();
    }
    await keyboard.type("echo sum$((20+22))\n");
    await tab.shows(`tmux:${name}`, "sum42");
    same(tab.complaints, []);
  },
);

testWith(NEEDS, "a phone opens on the inbox, where a question is answered by touch", async () => {
  await using desk = new Desk();
  await desk.create("a");
  saveWall(desk, [`${desk.local}#a`]);
  const probe = await desk.probe("agent"),
    asks = (text: string) =>
      probe.print(`${text}\r\n\x1b]7501;state=blocked:msg=${btoa(text)}\x07`);
  await asks("Run <b>it</b>?");
  await using hub = await Hub.start(desk);
  await hub.shows("a:live");
  await using tab = await open(hub.url, PHONE);
  const { page } = tab,
    tap = (name: string) => tab.tap(name);
  await page.locator(".preview .row", { hasText: "Run <b>it</b>?" }).waitFor();
  match(await page.title(), /^\(1\) /);
  const small =
    `[...document.querySelectorAll("button, input, [role=option]")].map((one) => [one.outerHTML, one.getBoundingClientRect()])
    .filter(([, { width, height }]) => width > 0 && Math.min(width, height) < 44).map(([html]) => html)`;
  same(await page.evaluate(small), []);
  equal(await page.evaluate("document.body.scrollWidth"), 390);
  for (const name of ["Down", "2"]) await tap(name);
  await page.getByPlaceholder("Answer").fill("yes, but carefully");
  await tap("Send");
  await probe.receives("\x1b[B2yes, but carefully\r");
  equal((await desk.session("agent")).cols, 80);

  await page.evaluate(
    `globalThis.raised = []; globalThis.Notification = class { static permission = "granted"; constructor(title, { body }) { raised.push(title, body) } }; 0`,
  );
  await probe.print("\x1b]7501;state=working\x07");
  await until(async () => (await desk.session("agent")).state === "working", "the job to go on");
  await asks("Password:");
  await page.locator("#compose input[type=password]").waitFor();
  await tab.holds(`raised.slice(-2).join() === "local#agent blocked,Password:"`);
  const manifest = await page.evaluate("document.querySelector('link[rel=manifest]').href");
  equal((await (await fetch(`${manifest}`)).json()).start_url, `/?token=${hub.token}`);
  same(tab.complaints, []);
});

testWith(
  NEEDS,
  "composed text, other layouts and a Mac's keys arrive as a terminal sends them",
  async () => {
    await using desk = new Desk();
    const probe = await desk.probe("p");
    saveWall(desk, [`${desk.local}#p`]);
    await using hub = await Hub.start(desk);
    await using tab = await open(new URL("about:blank"));
    const { page } = tab;
    await page.addInitScript(`Object.defineProperty(navigator, "platform", { value: "MacIntel" })`);
    await page.goto(hub.url.href);
    await probe.print("ready");
    await tab.shows("p", "ready");
    // No browser can be given a layout or an input method, so these are the events that one would raise.
    const raise = (type: string, init: object, value?: string) =>
      page.evaluate(
        `{ const field = document.querySelector("#typing"); ${
          value ? `field.value = "${value}";` : ""
        }
      field.dispatchEvent(new ${type}, ${
          JSON.stringify({ bubbles: true, cancelable: true, ...init })
        })); }`,
      );
    const press = (init: object) => raise('KeyboardEvent("keydown"', init);
    await raise('CompositionEvent("compositionstart"', {});
    await press({ key: "n", code: "KeyN", isComposing: true });
    await raise('InputEvent("input"', { isComposing: true }, "にほ");
    await raise('CompositionEvent("compositionend"', {}, "日本");
    await probe.receives("日本");
    await page.evaluate(`document.querySelector("#keys [aria-label=Ctrl]").click()`);
    await raise('CompositionEvent("compositionstart"', {});
    await raise('InputEvent("input"', { isComposing: true }, "c");
    await probe.receives("\x03");
    await raise('CompositionEvent("compositionend"', {});
    await press({ key: "с", code: "KeyC", ctrlKey: true });
    await press({ key: "ж", code: "Semicolon" });
    await press({ key: "@", code: "KeyQ", ctrlKey: true, altKey: true, modifierAltGraph: true });
    await press({ key: "/", code: "Slash", ctrlKey: true });
    await probe.receives("\x03ж@\x1f");
    await press({ key: "k", code: "KeyK", metaKey: true });
    await press({ key: "|", code: "Digit7", altKey: true });
    await press({ key: "ArrowLeft", code: "ArrowLeft", altKey: true });
    await probe.receives("|\x1b[1;3D");
  },
);

testWith(
  [...NEEDS, "bash"],
  "the page guesses echoes while the hub is silent, but never a secret",
  async () => {
    await using desk = new Desk();
    desk.env.SHELL = everyCopyOf("bash")[0];
    await desk.create("a");
    saveWall(desk, [`${desk.local}#a`]);
    await using hub = await Hub.start(desk);
    using relay = await TcpRelay.start(Number(hub.url.port));
    relay.delayMs = 40;
    await using tab = await open(Object.assign(hub.url, { port: relay.port }));
    const { page } = tab;
    await tab.shows("a", "$");
    relay.stall();
    await page.keyboard.type("read -sp pass: x; echo got ${#x}");
    await tab.shows("a", "echo got ${#x}");
    await page.evaluate(
      `globalThis.leaked = false; new MutationObserver(() => leaked ||= document.querySelector("main").textContent.includes("Q"))
    .observe(document, { childList: true, subtree: true })`,
    );
    relay.restore();
    await page.keyboard.press("Enter");
    await tab.shows("a", /^pass:/);
    await page.keyboard.type("QQQQ\n", { delay: 60 });
    await tab.shows("a", "got 4");
    equal(await page.evaluate("leaked"), false);
  },
);

testWith(
  NEEDS,
  "a picture shows in its cells, for a guest too, and an old address says what to do",
  async () => {
    await using desk = new Desk();
    const probe = await desk.probe("p");
    saveWall(desk, [`${desk.local}#p`]);
    await using hub = await Hub.start(desk);
    await probe.print(
      `\x1bPq#1;2;100;0;0#2;2;0;0;100${"#1!100~#2!100~-".repeat(10)}\x1b\\\r\nbelow`,
    );
    await using tab = await open(new URL(await desk.mux("web", "--share", "main")));
    const { x, y } = await tab.placeOf("p", "below");
    const colourAt = async (
      across: number,
    ) => [
      ...decode(
        await tab.page.screenshot({ clip: { x: x + across, y: y - 20, width: 1, height: 1 } }),
      ).data.subarray(0, 3),
    ];
    await becomes(async () => [await colourAt(20), await colourAt(150), await colourAt(200)], [
      [255, 0, 0],
      [0, 0, 255],
      [255, 255, 255],
    ]);
    await desk.mux("web", "--revoke");
    await tab.page.getByText("This address has expired").waitFor();
    equal(await tab.page.locator(".row").count(), 0);
    await tab.page.goto(hub.url.href);
    await tab.page.getByText("This address has expired").waitFor();
  },
);

testWith(
  [...NEEDS, "sshd", "tmux"],
  "a phone that watches a real tmux leaves its size alone until it types",
  async () => {
    await using far = await BackendBox.start();
    await using desk = new Desk();
    desk.write(`${desk.home}/ssh_config`, far.sshd.clientConfig());
    const wall = desk.open(["box", "--backend", "tmux", "--on-connect", "create"]);
    await wall.waitFor("0:sh*");
    await answers(wall);
    await far.sh("tmux set -g mouse on; tmux set -g focus-events on");
    const width = async () => Number(await far.sh("tmux display -p '#{window_width}'"));
    equal(await width(), 150);
    await using hub = await Hub.start(desk);
    await using tab = await open(hub.url, PHONE);
    const { page } = tab;
    await page.locator(".row", { hasText: /^sum\d+/ }).waitFor();
    await page.locator(".screen:visible").tap();
    await page.setViewportSize({ width: 390, height: 400 });
    await far.sh("tmux send-keys 'echo still$((1+1))' Enter");
    await page.locator(".row", { hasText: "still2" }).waitFor();
    equal(await width(), 150);
    wall.resize({ cols: 170, rows: 30 });
    await becomes(width, 170);
    await until(async () => {
      await tab.swipe([100, 100], [100, 200]);
      return Number(await far.sh("tmux display -p '#{pane_in_mode}'")) === 1;
    }, "tmux to scroll");
    equal(await width(), 170);
    await becomes(
      async () => (await far.sh("tmux list-clients -F '#{client_width}'")).trim(),
      "170\n170",
    );
    await page.keyboard.type("x");
    await until(async () => await width() < 60, "the phone's size");
  },
);

testWith(
  NEEDS,
  "a selection stays on its text while output flows, and the keyboard on its pane through a rename and a restart",
  async () => {
    await using desk = new Desk();
    const first = await desk.probe("p"), probe = await desk.probe("q");
    saveWall(desk, [`${desk.local}#p`, `${desk.local}#q`]);
    const earlier = await Hub.start(desk, "--remember");
    await using tab = await open(earlier.url);
    const { page } = tab, { mouse, keyboard } = page;
    await first.print(numberedLines(5));
    const { x, y, height } = await tab.placeOf("p", "line 1.");
    await mouse.move(x + 1, y + 5);
    await mouse.down();
    await first.print(`${numberedLines(200, " later")}\x1b]2;flowed\x07`);
    await tab.pane("p").getByText("flowed").waitFor();
    await mouse.move(x + 300, y + height + 5, { steps: 3 });
    await mouse.up();
    await becomes(() => tab.clipboard(), "line 1.\nline 2.");

    await tab.chord("2");
    await tab.focusIs("q");
    await desk.mux("a", "rename", "q", "r");
    await tab.focusIs("r");
    await earlier[Symbol.asyncDispose]();
    await page.getByText("Offline").waitFor();
    await desk.mux("a", "rename", "r", "s");
    await using _later = await Hub.start(desk, "--remember");
    await tab.focusIs("s");
    await keyboard.type("here");
    await probe.receives("here");
    equal(first.input(), "");
  },
);
