/** Adds panes on new hosts and forgets hosts, as a wall does, until it is killed: `FOLDER SEED`. */

import { tabOrNew } from "../../state/layout/placement.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { newPane } from "../../state/layout/tree.ts";
import { delay } from "../../system/clock.ts";
import { Dice } from "./dice.ts";

const store = new LayoutStore(Deno.args[0]), dice = new Dice(Number(Deno.args[1]));
// Its parent has gone.
Deno.stdin.read(new Uint8Array(1)).then(() => Deno.exit(1));
console.log("ready");
for (;;) {
  const host = `--sock ${store.folder}/${dice.below(20)}.sock`;
  const pane = newPane({ host, session: `${dice.below(3)}` });
  if (dice.below(2)) await store.forget(host);
  else store.change([{ do: "add", pane, spot: { tab: tabOrNew(undefined) } }]);
  await store.saved();
  // Lets the others have the lock.
  await delay(0);
}
