/** The mouse on the page. */

import { deepStrictEqual as same, doesNotMatch, equal } from "node:assert";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { saveWall } from "../support/remote.ts";
import { BROWSER, Hub, numberedLines, sharedBrowser } from "../support/web.ts";

const NEEDS = [BROWSER], open = sharedBrowser();

testWith(NEEDS, "a selection is of the cells that were dragged over, in one pane", async () => {
  await using desk = new Desk();
  const probe = await desk.probe("p"), other = await desk.probe("q");
  saveWall(desk, [`${desk.local}#p`, `${desk.local}#q`]);
  await other.print(numberedLines(20, " next door"));
  await probe.print(`${numberedLines(100)}see /etc/ssh/sshd_config now`);
  await using hub = await Hub.start(desk);
  await using tab = await open(hub.url, { viewport: { width: 1500, height: 500 } });
  const { mouse, keyboard } = tab.page,
    copied = (text: string) => becomes(() => tab.clipboard(), text);
  const path = await tab.cellOf("p", "sshd_config"), box = (await tab.pane("p").boundingBox())!;
  for (let i = 0; i < 2; i++) await mouse.click(...path);
  await copied("/etc/ssh/sshd_config");
  const start = await tab.cellOf("p", "line 97.");
  await tab.drag(start, [box.x + box.width + 100, (await tab.cellOf("p", "line 98."))[1]]);
  await copied("line 97.\nline 98.");

  await mouse.move(...await tab.cellOf("p", "line 90.", 7));
  await mouse.down();
  await mouse.move(box.x - 3, box.y - 20, { steps: 3 });
  await tab.shows("p", "line 0.");
  await tab.holds(
    `document.querySelector(".pane .screen").scrollHeight + document.querySelector(".pane .screen").scrollTop <= document.querySelector(".pane .screen").clientHeight + 1`,
  );
  await mouse.move(box.x - 4, box.y - 20);
  await mouse.up();
  await copied(numberedLines(91).trimEnd().replaceAll("\r", ""));
  await tab.pane("p").getByText("↓ Live").click();

  await probe.print("\x1b[?1049h\x1b[?1h\x1b[Hpager text");
  await tab.drag(await tab.cellOf("p", "pager"), await tab.cellOf("p", "pager", 4));
  await copied("pager");
  await until(
    async () => (await mouse.wheel(0, 60), probe.input().includes("\x1bOB")),
    "the wheel to scroll it",
  );
  await probe.print("\x1b[?1000h\x1b[?1006h!");
  await tab.shows("p", "text!");
  await keyboard.down("Shift");
  await tab.drag(await tab.cellOf("p", "text"), await tab.cellOf("p", "text", 3));
  await keyboard.up("Shift");
  await copied("text");
  doesNotMatch(probe.input(), /\[</);
  same(tab.complaints, []);
});

testWith(
  NEEDS,
  "a divider only resizes, what it resizes fits, and a double click is one action",
  async () => {
    await using desk = new Desk();
    const probe = await desk.probe("p");
    await desk.create("a");
    saveWall(desk, [`${desk.local}#p`, `${desk.local}#a`]);
    await probe.print(`\x1b[?1000h\x1b[?1006h${"-".repeat(77)}end`);
    await using hub = await Hub.start(desk);
    await using tab = await open(hub.url, { viewport: { width: 1100, height: 600 } });
    const { page } = tab;
    await page.mouse.click(...await tab.cellOf("p", "end", 1));
    await probe.receives("\x1b[<0;79;1M\x1b[<0;79;1m");
    equal((await desk.session("p")).cols, 80);

    const { x, y, width } = (await tab.pane("p").boundingBox())!;
    await tab.drag([x + width + 4, y + 200], [x + width - 100, y + 30]);
    await until(async () => (await desk.session("p")).cols < 56, "the session to fit");
    await probe.print("\r\nflowing");
    await tab.shows("p", "flowing");
    equal(await page.locator(".selection").count(), 0);

    await tab.pane("a").getByRole("button", { name: "New session below" }).dblclick();
    await hub.shows("p:live a:live 0:live");
    await page.keyboard.type("echo sum$((20+22))\n");
    await tab.shows("0", "sum42");
    await tab.holds(
      `[...document.querySelectorAll(".pane .screen")].every(({ style }) => style.fontSize === "14px")`,
    );
    await page.getByRole("button", { name: "New tab" }).dblclick();
    await hub.shows("p:live a:live 0:live 1:live");
    await page.keyboard.type("echo sum$((20+23))\n");
    await tab.shows("1", "sum43");
  },
);
