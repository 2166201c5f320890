/** Adds panes on new hosts and forgets hosts, as a wall does, until it is killed: `FOLDER SEED`. */

import { LayoutStore } from "../../state/layout/store.ts";
import { addPane } from "../../state/layout/tree.ts";
import { delay } from "../../system/clock.ts";
import { Dice } from "./dice.ts";

const store = new LayoutStore(Deno.args[0]), dice = new Dice(Number(Deno.args[1]));
// Its parent has gone.
Deno.stdin.read(new Uint8Array(1)).then(() => Deno.exit(1));
console.log("ready");
for (;;) {
  const host = `--sock ${store.folder}/${dice.below(20)}.sock`;
  if (dice.below(2)) store.forget(host);
  else store.change((tree) => addPane(tree, { host, session: `${dice.below(3)}` }, "", "beside"));
  // Lets the others have the lock.
  await delay(0);
}
