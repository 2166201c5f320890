import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import { Desk } from "./support/desk.ts";
import { until } from "./support/laptop.ts";
import { testWith } from "./support/programs.ts";
import { TcpRelay } from "./support/relay.ts";
import { saveWall, untilLive } from "./support/remote.ts";
import { Hub, launchChromium, Tab } from "./support/web.ts";

const NEEDS = ["chromium"];

testWith(NEEDS, "the page and a terminal share one wall, and only typing resizes", async () => {
  await using desk = new Desk();
  const wall = await desk.wall(["a", "b"]);
  await desk.sized("a", "75x29");
  await using hub = await Hub.start(desk);
  await using browser = await launchChromium();
  const tab = await Tab.open(browser, hub.url), { page } = tab;
  await tab.shows("b", "$");
  equal(page.url(), `${hub.url.origin}/`);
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
  same(desk.saved(), ["a", "0", "b"]);
  await untilLive(wall, 3);
  const widths = await Promise.all(["a", "0", "b"].map((name) => tab.pane(name).boundingBox()));
  same(widths.map((box) => Math.round(box!.width)), [320, 320, 640]);

  same(tab.complaints, []);
  await page.close();
  await until(async () => (await desk.session("b")).rows === 29, "the terminal's size to return");
});

testWith(NEEDS, "keys, pastes, the mouse, copies, links and history work on the page", async () => {
  await using desk = new Desk();
  const probe = await desk.probe("p");
  saveWall(desk, [`${desk.local}#p`]);
  await using hub = await Hub.start(desk);
  await using browser = await launchChromium();
  const tab = await Tab.open(browser, hub.url), { page } = tab, { keyboard, mouse } = page;
  const long = "0123456789".repeat(12);
  await probe.print(`${long}\r\n\x1b[38;2;1;2;3m👨‍👩‍👧 ❤️ ready\x1b[0m\r\n\x1b[?1h\x1b[?2004h`);
  await tab.shows("p", "ready");
  const colour = "getComputedStyle([...document.querySelectorAll('.xterm-rows span')]" +
    ".find((span) => span.textContent.includes('ready'))).color";
  equal(await page.evaluate(colour), "rgb(1, 2, 3)");
  const corner = (await tab.row("p", "0123").boundingBox())!;
  await mouse.click(corner.x + 20, corner.y + 5, { clickCount: 3 });
  await until(async () => await tab.clipboard() === long, "the wrapped line to be copied whole");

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
    const { x, y } = (await tab.row("p", text).boundingBox())!;
    await mouse.move(x + 12, y + 200);
    await mouse.move(x + 12, y + 8);
    await page.locator(".xterm-cursor-pointer").waitFor();
    await mouse.click(x + 12, y + 8);
  }
  same(await page.evaluate("opened"), ["https://example.test/named", "http://example.test/plain"]);

  await probe.print(Array.from({ length: 300 }, (_, i) => `line ${i}.\r\n`).join(""));
  await tab.shows("p", "line 299.");
  await mouse.wheel(0, -2000);
  await tab.row("p", "line 299.").waitFor({ state: "detached" });
  await keyboard.press("Home");
  await tab.shows("p", "line 0.");
  await probe.print("newer");
  await tab.pane("p").getByText("newer").waitFor({ state: "attached" });
  await tab.shows("p", "line 0.");
  await keyboard.press("Escape");
  await tab.shows("p", "newer");
  await keyboard.type("z");
  await probe.receives("z");
  same(tab.complaints, []);
});

testWith(NEEDS, "the page shows cards and marks as text, and comes back by itself", async () => {
  await using desk = new Desk();
  const probe = await desk.probe("p"), markup = `--sock ${desk.home}/<img src=x onerror=alert(1)>`;
  saveWall(desk, [`${desk.local}#absent`, `${desk.local}#p`, `${markup}#far`]);
  await using hub = await Hub.start(desk);
  using relay = await TcpRelay.start(Number(hub.url.port));
  await using browser = await launchChromium();
  const url = Object.assign(hub.url, { port: relay.port });
  const tab = await Tab.open(browser, url), { page } = tab;
  await tab.pane("far").getByText("<img src=x onerror=alert(1)> is unreachable").waitFor();
  await probe.print("\x1b]2;<b>title</b>\x07\x07");
  await tab.pane("p").getByText("<b>title</b>").waitFor();
  await tab.pane("p").getByText("bell").waitFor();
  equal(await page.locator("img, b").count(), 0);

  await tab.pane("absent").getByText("absent is gone").waitFor();
  await page.keyboard.press("Enter");
  await tab.shows("absent", "$");
  await tab.chord("a");
  await tab.focusIs("p");
  await until(async () => (await desk.session("p")).mark === undefined, "the mark to clear");

  relay.cut();
  await page.getByText("Offline").waitFor();
  await page.keyboard.type("lost");
  await page.getByText("keys dropped").waitFor();
  await probe.print("meanwhile");
  relay.restore();
  await tab.shows("p", "meanwhile");
  await page.getByText("Offline.").waitFor({ state: "hidden" });
  await page.keyboard.type("kept");
  await probe.receives("kept");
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
    await using browser = await launchChromium();
    const viewport = { width: 390, height: 740 };
    const tab = await Tab.open(browser, hub.url, {
      viewport,
      hasTouch: true,
      isMobile: true,
      colorScheme: "dark",
    });
    const { page } = tab,
      tap = (name: string) => page.getByRole("button", { name, exact: true }).tap();
    await tab.shows("a", "$");
    equal(await page.locator(".pane:visible").count(), 1);
    await tap("2 local#p");
    await tab.focusIs("p");
    for (const name of ["Escape", "Tab", "Up", "Ctrl", "Left", "Ctrl"]) await tap(name);
    await page.keyboard.type("cc");
    await probe.receives("\x1b\t\x1b[A\x1b[1;5D\x03c");
    ok((await desk.session("p")).cols < 60);

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    equal(await background(), "rgb(20, 23, 28)");
    await tap("Light or dark");
    equal(await background(), "rgb(255, 255, 255)");
    same(tab.complaints, []);
  },
);
