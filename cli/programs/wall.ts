/** A bare `mux`. */

import { open } from "../open.ts";
import { runProcess } from "./process.ts";

runProcess(open);
