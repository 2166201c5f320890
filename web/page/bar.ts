/** The bar at the top of the page: tabs, the panes that are covered, and the mode. */

import { NO_EXTRA } from "../../term/screen/cell.ts";
import { commandInput, type ViewerInput } from "../../wall/input/viewer_input.ts";
import { TROUBLED } from "../../wall/panes/status.ts";
import type { StyledRun } from "../../wall/tmux/styles.ts";
import type { BarView } from "../../wall/viewer/scene.ts";
import { button, chip, fill, find, make } from "./dom.ts";
import { followDrag } from "./pointing.ts";
import { spanOf } from "./rows.ts";

type Send = (input: ViewerInput) => void;

/** A press that moves this far along the tabs is a drag. */
const DRAG_PIXELS = 12;

function entry(
  text: string,
  flag: string,
  isTroubled: boolean,
  action: () => void,
): HTMLButtonElement {
  const element = button("", action), [, number, name] = /^(\d+ )(.*)$/s.exec(text)!;
  element.append(make("span", number, "number"), name);
  element.classList.toggle("troubled", isTroubled);
  if (flag) element.append(chip(flag, "flag"));
  return element;
}

function spansOf(runs: readonly StyledRun[]): Node[] {
  return runs.map(({ text, fg, bg }) => spanOf(text, { fg, bg, extra: NO_EXTRA }, 0));
}

function tabButton(
  { id, number, name, isCurrent, flag, isTroubled, guests }: BarView["tabs"][0],
  send: Send,
  styled?: StyledRun[] | null,
): HTMLElement {
  const element = entry(
    `${number} ${name}`,
    flag,
    isTroubled,
    () => send(commandInput("tab", { tab: `@${id}` })),
  );
  if (styled) element.replaceChildren(...spansOf(styled), ...element.querySelectorAll(".chip"));
  if (guests !== undefined) element.append(chip(`shared · ${guests} watching`, "shared"));
  element.ariaCurrent = `${isCurrent}`;
  element.dataset.number = `${number}`;
  element.ondblclick = () => send(commandInput("rename_tab", { tab: `@${id}` }));
  element.onpointerdown = (press) =>
    followDrag(press, element, {
      moved() {},
      ended({ clientX, clientY, type }) {
        const over = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>(
          "#tabs button",
        );
        const isDrag = type === "pointerup" && Math.abs(clientX - press.clientX) >= DRAG_PIXELS;
        if (!over || over === element || !isDrag) return;
        send(commandInput("move_tab", { tab: `@${id}`, number: Number(over.dataset.number) }));
      },
    });
  return element;
}

export function drawBar(
  { workspace, tabs, covered, waiting, troubles, mode, prefix, styled }: BarView,
  send: Send,
): void {
  const { left, right = [] } = styled ?? {};
  fill(find("#workspace"), [left, workspace], () => left ? spansOf(left) : [new Text(workspace)]);
  find("#workspace").hidden = !left && workspace === "";
  if (
    fill(
      find("#tabs"),
      [tabs, styled?.tabs],
      () => tabs.map((tab, i) => tabButton(tab, send, styled?.tabs[i])),
    )
  ) {
    // After the panes are drawn, since it has the page laid out.
    requestAnimationFrame(() =>
      find("#tabs [aria-current=true]")?.scrollIntoView({ inline: "nearest", block: "nearest" })
    );
  }
  fill(
    find("#panes"),
    covered,
    () =>
      covered.toSorted((a, b) => +!a.flag - +!b.flag).map(({ number, label, flag, state }) =>
        entry(
          `${number} ${label}`,
          flag,
          TROUBLED.includes(state),
          () => send(commandInput("pane_number", { number })),
        )
      ),
  );
  // The count includes tabs that have scrolled out of the bar.
  fill(
    find("#inbox"),
    waiting.count,
    (count) => [new Text("Inbox"), ...count > 0 ? [make("span", `${count}`, "chip flag")] : []],
  );
  fill(find("#status"), [troubles, mode, right], () => [
    ...spansOf(right),
    ...troubles.length > 0
      ? [make("span", `${troubles.join(", ")} unreachable`, "chip trouble")]
      : [],
    ...mode ? [make("span", mode === "prefix" ? `${prefix} …` : mode, `chip ${mode}`)] : [],
  ]);
}
