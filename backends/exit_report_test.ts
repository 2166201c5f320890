import { ok } from "node:assert";
import { toText } from "../term/bytes.ts";
import { Screen } from "../tests/support/laptop.ts";
import { REPORT_SEEN, reportingExit } from "./exit_report.ts";

// Ignoring the interrupt stands in for losing it, which a shell does only now and then.
for (const [fate, trap] of [["arrives", ":"], ["is lost", "trap '' INT"]]) {
  Deno.test(`a failure that has been seen stops waiting, when the interrupt ${fate}`, async () => {
    const script = `${trap}; ${reportingExit("one", "exit 7")}`;
    const screen = new Screen(["sh", "-c", script], { HOME: "/", PATH: "/usr/bin:/bin" });
    try {
      await screen.waitFor(() => screen.written().includes("mux-exit one 7"));
      screen.type("half a line");
      await screen.waitFor("half a line");
      screen.type(toText(REPORT_SEEN));
      ok([0, 130].includes(await screen.exited()));
    } finally {
      await screen.close();
    }
  });
}
