import { programFor } from "./cli/programs/choice.ts";

// The build leaves each program beside this file.
await import(new URL(`${programFor(Deno.args)}.js`, import.meta.url).href);
