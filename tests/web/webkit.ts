/** The page's main path in WebKit, for `deno task test:browsers`. It needs Debian's `webkit2gtk-driver` and a display. */

import { match } from "node:assert";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { saveWall } from "../support/remote.ts";
import { freePort } from "../support/sshd.ts";
import { Hub } from "../support/web.ts";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/** A WebDriver session. */
async function drive(desk: Desk, stack: AsyncDisposableStack) {
  const port = freePort(), { DISPLAY, XAUTHORITY = "" } = Deno.env.toObject();
  const driver = desk.spawn([`--port=${port}`], {
    program: "WebKitWebDriver",
    env: { DISPLAY, XAUTHORITY, XDG_CACHE_HOME: desk.home },
  });
  for (const stream of [driver.stdout, driver.stderr]) stream.pipeTo(new WritableStream());
  stack.defer(() => Deno.kill(-driver.pid, "SIGKILL"));
  const ask = async (path: string, body?: object) => {
    const { value } = await (await fetch(`http://127.0.0.1:${port}${path}`, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
    })).json();
    if (value?.error) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  };
  await until(() => ask("/status").then(() => true, () => false), "the driver");
  const { sessionId } = await ask("/session", { capabilities: {} });
  return (path: string, body?: object) => ask(`/session/${sessionId}/${path}`, body);
}

Deno.test("in WebKit the page draws, types, splits, scrolls back, composes, selects and survives a reload", async () => {
  await using desk = new Desk();
  await desk.create("a");
  saveWall(desk, [`${desk.local}#a`]);
  await using hub = await Hub.start(desk);
  await using stack = new AsyncDisposableStack();
  const ask = await drive(desk, stack),
    run = (script: string) => ask("execute/sync", { script, args: [] });
  const shows = (text: string) =>
    until(
      async () => (await run("return document.querySelector('main').textContent")).includes(text),
      text,
    );
  const type = (text: string) =>
    ask("actions", {
      actions: [{
        type: "key",
        id: "keys",
        actions: [...text].flatMap((value) =>
          ["keyDown", "keyUp"].map((type) => ({ type, value }))
        ),
      }],
    });
  await ask("url", { url: hub.url.href });
  await shows("$");
  await type("seq 7000 7500\uE006");
  await shows("7500");
  await run("document.querySelector('.pane .screen').scrollTop = -100000");
  await shows("seq 7000");
  await run(`const field = document.querySelector("#typing");
    const raise = (Kind, type, init) => field.dispatchEvent(new Kind(type, { bubbles: true, ...init }));
    raise(CompositionEvent, "compositionstart");
    field.value = "echo /tmp/ni";
    raise(InputEvent, "input", { isComposing: true });
    field.value = "echo /tmp/日本; echo /etc/ssh/done";
    raise(CompositionEvent, "compositionend");
    navigator.clipboard.write = async ([item]) => globalThis.copied = await (await item.getType("text/plain")).text();`);
  await type("\uE006");
  await until(
    async () => /^\/tmp\/日本\n\/etc/m.test(await desk.mux("a", "capture", "a")),
    "the composed line",
  );
  const placeOf = (text: string) =>
    run(
      `return [...document.querySelectorAll(".row")].find((row) => row.textContent.trim() === "${text}")?.getBoundingClientRect().toJSON()`,
    );
  await until(async () => !!await placeOf("/etc/ssh/done"), "its output");
  const [from, to] = [await placeOf("7499"), await placeOf("7500")];
  const move = (x: number, y: number) => ({
    type: "pointerMove",
    x: Math.round(x),
    y: Math.round(y),
  });
  const actions = [
    move(from.x + 3, from.y + 8),
    { type: "pointerDown", button: 0 },
    move(to.right + 5, to.y + 8),
    { type: "pointerUp", button: 0 },
  ];
  await ask("actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
  await becomes(() => run("return globalThis.copied"), "7499\n7500");
  const button = await ask("element", {
    using: "css selector",
    value: ".rail [data-command=split_beside]",
  });
  await ask(`element/${button[ELEMENT]}/click`, {});
  await shows("2 local#0");
  await ask("refresh", {});
  await shows("2 local#0");
  await type("expr 9000 - 1\uE006");
  await shows("8999");
  match(await desk.mux("a", "capture", "0"), /8999/);
  const folder = Deno.env.get("MUX_TEST_SCREENSHOTS");
  if (folder) {
    Deno.writeFileSync(`${folder}/webkit.png`, Uint8Array.fromBase64(await ask("screenshot")));
  }
});
