import { deepStrictEqual as same } from "node:assert";
import { execFileSync } from "node:child_process";
import { programFor } from "./choice.ts";

Deno.test("the launcher leaves code to be compiled lazily for exactly the daemon's program", () => {
  const launcher = Deno.readTextFileSync(new URL("../../scripts/launcher.sh", import.meta.url));
  const [choice] = /^case "\$# [^]*?^esac$/m.exec(launcher)!;
  const verbs = ["run", "proxy", "resume", "search", "start", "status", "upgrade"];
  const rests = ["", " --check", " --sock", " --sock path", " --sock path --json"];
  const lines = [
    "a list",
    "d",
    ...verbs.flatMap((verb) => rests.map((rest) => `d ${verb}${rest}`)),
  ];
  const isLazy = (line: string) =>
    execFileSync("sh", ["-c", `${choice}\nprintf %s "$mux_eager"`, "sh", ...line.split(" ")])
      .length === 0;
  same(lines.filter(isLazy), lines.filter((line) => programFor(line.split(" ")) === "daemon"));
});
