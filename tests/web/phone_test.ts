/** The phone's line, cuts, guests, and what can be read and reached. */

import { deepStrictEqual as same, doesNotMatch, equal, rejects } from "node:assert";
import * as fc from "fast-check";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { saveWall } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";
import { BROWSER, Hub, numberedLines, PHONE, sharedBrowser, type Tab } from "../support/web.ts";

const NEEDS = [BROWSER], open = sharedBrowser();

function asking(text: string) {
  return `${text}\r\n\x1b]7501;state=blocked:msg=${btoa(text)}\x07`;
}

async function send(tab: Tab, text: string) {
  await tab.holds(`document.querySelector("#compose input").placeholder !== "Sending…"`);
  await tab.page.locator("#compose input").fill(text);
  await tab.tap("Send");
}

function lineOf(tab: Tab) {
  return tab.page.locator("#compose input").inputValue();
}

async function cut(relay: TcpRelay, { page }: Tab, meanwhile = async () => {}) {
  relay.cut();
  await page.getByText("Offline.").waitFor();
  await meanwhile();
  relay.restore();
  await page.getByText("Offline.").waitFor({ state: "hidden" });
}

testWith(
  NEEDS,
  "an answer waits for its own question through a cut and a restart, and goes nowhere else",
  async () => {
    await using desk = new Desk();
    const behind = await desk.probe("behind"),
      failed = await desk.probe("failed"),
      agent = await desk.probe("agent");
    saveWall(desk, [`${desk.local}#behind`]);
    await failed.print("\x1b]7501;state=error\x07");
    await until(async () => (await desk.session("failed")).state === "error", "the error");
    await agent.print(numberedLines(200) + asking("Deploy?"));
    const earlier = await Hub.start(desk, "--remember");
    await earlier.shows("behind:live");
    using relay = await TcpRelay.start(Number(earlier.url.port));
    await using tab = await open(Object.assign(earlier.url, { port: relay.port }), PHONE);
    const { page } = tab;
    await page.locator("[aria-selected=true]", { hasText: "agent" }).waitFor();
    await page.locator(".earlier .row", { hasText: "line 3." }).waitFor({ state: "attached" });
    await page.getByPlaceholder("Answer").fill("first");
    await cut(relay, tab);
    await page.keyboard.press("Enter");
    await agent.receives("first\r");

    await page.getByRole("option", { name: "failed" }).click();
    await page.locator("[aria-selected=true]", { hasText: "failed" }).waitFor();
    await send(tab, "second");
    await page.getByText("not sent - it is not asking").waitFor();
    equal(await lineOf(tab), "second");

    await page.getByRole("option", { name: "agent" }).click();
    await tab.tap("Use here");
    await earlier[Symbol.asyncDispose]();
    await using _later = await Hub.start(desk, "--remember");
    await page.getByText("Held for local#agent").waitFor();
    await tab.tap("Send");
    await page.getByText("not sent - that is for local#agent").waitFor();
    // The new hub has to have heard of the question.
    await page.locator("#inbox .chip").waitFor();
    await page.locator("#inbox").click();
    await page.locator("#held").waitFor({ state: "hidden" });
    await agent.print(asking("Delete it all?"));
    await page.getByText("Held: its question is over").waitFor();
    equal(await lineOf(tab), "second");
    same([behind.input(), failed.input()], ["", ""]);
  },
);

testWith(
  [...NEEDS, "bash"],
  "a line is typed, and entered only where its program waits for that",
  async () => {
    await using desk = new Desk();
    const probe = await desk.probe("p");
    await desk.create("a");
    desk.write(
      `${desk.home}/ask`,
      `read -n1 -p 'One? [y/n] ' a; echo; read -sn1 -p 'Two? [y/n] ' b; echo
read -p 'Three? [Y/n] ' c; echo "got $a-$b-$c"`,
    );
    await desk.mux("a", "send", "a", `bash ${desk.home}/ask\n`);
    saveWall(desk, [`${desk.local}#p`]);
    await until(async () => (await desk.session("a")).state === "blocked", "the question");
    await using hub = await Hub.start(desk);
    await hub.shows("p:live");
    await using tab = await open(hub.url, PHONE);
    for (const [question, answer] of [["One?", "y"], ["Two?", "x"], ["Three?", "n"]]) {
      await tab.page.locator(".preview .row", { hasText: question }).waitFor();
      await send(tab, answer);
    }
    await tab.page.locator(".preview .row", { hasText: "got y-x-n" }).waitFor();

    await tab.tap("close");
    await probe.print("Password: ");
    await tab.page.locator("#compose input[type=password]").waitFor();
    await probe.print("\r\n");
    await tab.page.locator("#compose input[type=text]").waitFor();
    await probe.print("\x1b[?2004hready");
    await tab.shows("p", "ready");
    await send(tab, ":wq");
    await probe.receives(":wq\r");
    await send(tab, "one␤two");
    await probe.receives("\x1b[200~one\rtwo\x1b[201~\r");
  },
);

testWith(
  [...NEEDS, "sshd"],
  "a passphrase is sent by the dialog's button, never shown, and erased with its question",
  async () => {
    await using sshd = await Sshd.start({ passphrase: "correct-horse" });
    await using desk = new Desk(sshd.clientConfig());
    await sshd.mux("a", "new", "main");
    saveWall(desk, ["box#main"]);
    await using hub = await Hub.start(desk);
    await hub.shows("main:unreachable");
    using relay = await TcpRelay.start(Number(hub.url.port));
    await using tab = await open(Object.assign(hub.url, { port: relay.port }), PHONE);
    const { page } = tab, secret = page.locator("#compose input[type=password]");
    const submit = () => page.locator("#popup [data-key=Enter]").click();
    await page.getByRole("button", { name: "dials now" }).click();
    await secret.fill("half a secret");
    await page.locator("#popup [data-key=Esc]").click();
    await becomes(() => lineOf(tab), "");
    await secret.pressSequentially("the rest");
    await page.keyboard.press("Enter");
    await page.locator("#compose input[type=text]").waitFor();
    equal(await lineOf(tab), "");
    await page.getByRole("button", { name: "dials now" }).click();
    await secret.fill("wrong");
    await submit();
    await page.getByText("That did not log in").waitFor();
    await secret.fill("correct-horse");
    await cut(relay, tab);
    equal(await secret.inputValue(), "correct-horse");
    await submit();
    await hub.shows("main:live");
    equal(await lineOf(tab), "");
    doesNotMatch(await sshd.mux("a", "capture", "main"), /horse|wrong|secret/);
  },
);

testWith(NEEDS, "whatever is cut and when, each line arrives once, in its own pane", async () => {
  await using desk = new Desk();
  const probe = await desk.probe("p"), other = await desk.probe("q");
  saveWall(desk, [`${desk.local}#p`, `${desk.local}#q`]);
  await using hub = await Hub.start(desk);
  using relay = await TcpRelay.start(Number(hub.url.port));
  relay.delayMs = 5;
  await using tab = await open(Object.assign(hub.url, { port: relay.port }), PHONE);
  await probe.print("ready");
  await tab.shows("p", "ready");
  const { keyboard } = tab.page;
  const rounds = await fc.sample(
    fc.record({ at: fc.nat(5), isStalled: fc.boolean(), isComposed: fc.boolean() }),
    { seed: 25, numRuns: 10 },
  );
  for (const [round, { at, isStalled, isComposed }] of rounds.entries()) {
    await tab.page.locator(isComposed ? "#compose input" : "#typing").focus();
    await tab.holds(`document.querySelector("#compose input").placeholder !== "Sending…"`);
    const keys = [...`abc${round}\n`];
    if (isStalled) relay.stall();
    await keyboard.type(keys.slice(0, at).join(""));
    await cut(relay, tab, () => keyboard.type(keys.slice(at).join("")));
    await probe.receives(`abc${round}\r`);
  }
  equal(other.input(), "");

  await tab.page.locator("#typing").focus();
  await cut(relay, tab, async () => {
    await desk.mux("w", "remove", "p");
    await hub.shows("q:live");
    await keyboard.type("rm -rf\n");
  });
  await tab.page.getByText("keys dropped - the focus had moved").waitFor();
  await keyboard.type("next");
  await other.receives("next");
  equal(other.input(), "next");
});

testWith(
  NEEDS,
  "a dead daemon's pane stays readable, keeps the line, and restores only when asked",
  async () => {
    await using desk = new Desk();
    await desk.create("a");
    await desk.mux("a", "run", "a", "--", "seq", "1000", "1100");
    saveWall(desk, [`${desk.local}#a`]);
    await using hub = await Hub.start(desk);
    await using tab = await open(hub.url, { ...PHONE, viewport: { width: 320, height: 568 } });
    const { page } = tab;
    await tab.shows("a", "1100");
    await desk.mux("d", "stop", "--force");
    await page.getByRole("button", { name: "Restore all" }).waitFor();
    await until(async () => {
      const last = await tab.placeOf("a", "1100"),
        card = (await page.locator(".card").boundingBox())!;
      return last.y + last.height <= card.y && last.y > 0;
    }, "the last line to be above the card");
    await send(tab, "kept");
    await page.getByText("not sent - local#a is unreachable").waitFor();
    equal(await lineOf(tab), "kept");
    const overflowing =
      `[...document.querySelectorAll("button, input, #tabs, .chip")].filter((one) => {
    const { right, width } = one.getBoundingClientRect();
    return right > 320 || (one.id === "tabs" && width < 80);
  }).map((one) => one.outerHTML)`;
    same(await page.evaluate(overflowing), []);
    await page.getByRole("button", { name: "dials now" }).click();
    await hub.shows("a:gone");
    same(await desk.list(), []);
    await tab.tap("Restore all");
    await hub.shows("a:live");
  },
);

testWith(NEEDS, "every wall says what is shared, and nothing else is brought into it", async () => {
  await using desk = new Desk();
  const wall = await desk.wall(["a"]), probe = await desk.probe("private");
  await desk.mux("a", "run", "a", "--", "seq", "100");
  await using hub = await Hub.start(desk);
  await using owner = await open(hub.url);
  await rejects(desk.mux("web", "--share", "main", "--expires", "0"), /above 0/);
  const address = new URL(await desk.mux("web", "--share", "main"));
  await wall.waitFor("[shared: 0]");
  await using guest = await open(address, PHONE);
  await wall.waitFor("[shared: 1]");
  await owner.page.getByText("shared · 1 watching").waitFor();
  await probe.print(asking("Secret plan?"));
  await owner.page.locator("#inbox .chip").waitFor();
  await owner.chord("a");
  await owner.focusIs("private");
  same(
    (await hub.ask("GET", "/tiles", address.searchParams.get("token")!)).body.map(({ session }) =>
      session
    ),
    ["a"],
  );

  await guest.shows("a", "100");
  await guest.swipe([100, 200], [100, 500]);
  await guest.tap("↓ Live");
  await guest.page.locator(".live").waitFor({ state: "hidden" });
  await desk.mux("web", "--revoke");
  await until(() => !wall.text().includes("shared"), "the share to leave the bar");
});

testWith(
  NEEDS,
  "the keyboard alone leaves the terminal and changes the theme, and dim text can be read",
  async () => {
    await using desk = new Desk();
    const probe = await desk.probe("p");
    saveWall(desk, [`${desk.local}#p`]);
    await using hub = await Hub.start(desk);
    await using tab = await open(hub.url);
    const { page, page: { keyboard } } = tab;
    await probe.print("\x1b[2;90mfaint\x1b[0m\x07");
    await tab.shows("p", "faint");
    const lowContrast = `{
    const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const paint = (colour) => (pen.clearRect(0, 0, 1, 1), pen.fillStyle = colour, pen.fillRect(0, 0, 1, 1), [...pen.getImageData(0, 0, 1, 1).data]);
    const light = (rgb) => rgb.slice(0, 3).map((level) => ((level / 255 + 0.055) / 1.055) ** 2.4)
      .reduce((sum, level, i) => sum + level * [0.2126, 0.7152, 0.0722][i], 0.05);
    const behind = (one) => { const rgba = paint(getComputedStyle(one).backgroundColor); return rgba[3] === 255 ? rgba : behind(one.parentElement); };
    [...document.querySelectorAll("body *")].filter((one) => one.checkVisibility() && [...one.childNodes].some(({ data }) => data?.trim()))
      .filter((one) => Math.abs(Math.log(light(paint(getComputedStyle(one).color)) / light(behind(one)))) < Math.log(4.45))
      .map((one) => one.outerHTML);
  }`;
    same(await page.evaluate(lowContrast), []);
    await tab.chord(":");
    await keyboard.type("light or dark");
    await page.locator("[aria-selected=true]", { hasText: "light or dark" }).waitFor();
    same(await page.evaluate(lowContrast), []);
    await keyboard.press("Enter");
    await page.locator("html.dark").waitFor();
    same(await page.evaluate(lowContrast), []);
    await tab.chord("Control+l");
    await tab.holds(`document.activeElement.closest("header") !== null`);
    for (const key of ["Tab", "Escape", "z"]) await keyboard.press(key);
    await probe.receives("z");
    equal(probe.input(), "z");
  },
);
