import { main } from "./cli/main.ts";

await main(Deno.args);
