/** A call through the shim, and what a custom bar and a passed key cost. */

import { dirname } from "node:path";
import { everyCopyOf } from "../../support/programs.ts";
import type { Bench } from "../bench.ts";
import { PROMPT } from "../markers.ts";
import type { Row } from "../report.ts";
import { EXECUTABLE, MUX } from "../subjects.ts";
import { timesOwn } from "../targets.ts";

const CONFIG = `bar_right = "#[fg=green]#{pane_host} #{pane_current_path} %H:%M"
direct_keys.focus_left = "C-h"
pass_keys."C-h" = ["vim"]
`;

export async function measure(bench: Bench): Promise<Row[]> {
  const samples = await bench.race({ subjects: [MUX], rounds: 3 }, async (rig, record) => {
    const time = async (name: string, program: string, ...args: string[]) => {
      const start = performance.now();
      const { success } = await new Deno.Command(program, { args, env: rig.env, clearEnv: true })
        .output();
      if (!success) throw new Error(`${program} failed`);
      record(name, performance.now() - start);
    };
    const shim = `${(await rig.mux("tmux", "--shim")).trim()}/tmux`,
      empty = bench.file("empty.js", "");
    for (let i = 0; i < bench.size(15, 1); i++) {
      await time("empty", Deno.execPath(), "run", "--no-config", empty);
      await time("shim", shim, "display", "-p", "#{pane_id}");
      await time("list", EXECUTABLE, "a", "list");
    }
    if (everyCopyOf("tmuxp").length > 0) {
      const project = bench.file(
        "three.yaml",
        "session_name: three\nwindows:\n- panes: [echo a, echo b, echo c]\n",
      );
      const load = (name: string, folder: string) =>
        time(
          name,
          "env",
          `PATH=${folder}:${rig.env.PATH}`,
          `TMUX_TMPDIR=${rig.home}`,
          "tmuxp",
          "load",
          "-d",
          project,
        );
      await load("tmuxp", dirname(shim));
      await time("kill", shim, "kill-session", "-t", "three");
      await load("real tmuxp", dirname(everyCopyOf("tmux")[0]));
    }
    record("plain", ...await rig.echoTimes(bench.size(150, 10)));
    await rig.detach();
    const path = `${rig.home}/.config/mux/config.toml`;
    Deno.writeTextFileSync(path, CONFIG + Deno.readTextFileSync(path));
    await rig.open().expect(PROMPT);
    await rig.client.pause(500);
    record("custom", ...await rig.echoTimes(bench.size(150, 10)));
    await rig.detach();
    Deno.writeTextFileSync(path, 'predict = "always"\n');
    await rig.open().expect(PROMPT);
    await rig.client.pause(500);
    record("predicted", ...await rig.echoTimes(bench.size(150, 10)));
  });
  const empty = samples.median("empty"), plain = samples.median("plain");
  return [
    { measure: "an empty Deno, ms", figures: empty },
    {
      measure: "`tmux display -p`, ms",
      figures: samples.median("shim"),
      targets: [timesOwn(2, "an empty Deno", empty)],
    },
    {
      measure: "`mux a list`, ms",
      figures: samples.median("list"),
      targets: [timesOwn(2, "an empty Deno", empty)],
    },
    { measure: "`tmuxp load` of three panes in tmux, ms", figures: samples.median("real tmuxp") },
    {
      measure: "the same through the shim, ms",
      figures: samples.median("tmuxp"),
      targets: [timesOwn(2, "tmux", samples.median("real tmuxp"))],
    },
    { measure: "echo, ms", figures: plain },
    { measure: 'echo with `predict = "always"`, ms', figures: samples.median("predicted") },
    {
      measure: "echo with a custom bar and passed keys, ms",
      figures: samples.median("custom"),
      targets: [timesOwn(1.1, "plain", plain)],
    },
  ];
}
