/** `mux tmux`, which editors call on a keystroke. */

import { ARGUMENTS } from "../../system/program.ts";
import { tmux } from "../tmux/main.ts";
import { runProcess } from "./process.ts";

runProcess(() => tmux(ARGUMENTS.slice(1)));
