/** Each backend's listing parser, and the probe. */

import { deepStrictEqual as same, ok, rejects, strictEqual as equal, throws } from "node:assert";
import * as fc from "fast-check";
import { codeOf } from "../../system/errors.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { damaged, damages, listOf, property, soupOf } from "../../tests/support/fuzz.ts";
import type { Outcome } from "../contract.ts";
import { parseHerdr } from "./herdr.ts";
import { parseTmux, tmux } from "./tmux.ts";
import { parseZellij } from "./zellij.ts";
import { parseZmx } from "./zmx.ts";

function printed(stdout: string, status = 0, stderr = ""): Outcome {
  return { status, stdout, stderr };
}

const AWKWARD = [" ", "'", '"', ";", "#{pid}", "*", "-", "ż", "日", "$0", "a", "name=", "pid=1"];
const LOOKALIKES = [" [Created 2s ago] ", "(EXITED - attach to resurrect)", "(current)", "]"];
const names = soupOf([...AWKWARD, ...LOOKALIKES], 6).map((name) => name.replace(/\p{Cc}/gu, ""))
  .filter((name) => name !== "");
const rows = listOf(fc.record({ name: names, live: fc.boolean() }), 5);

type Row = { name: string; live: boolean };

function lines(rows: Row[], format: (row: Row, index: number) => string): string {
  return rows.map((row, i) => `${format(row, i)}\n`).join("");
}

const DIALECTS: Record<string, {
  parse(outcome: Outcome): { name: string }[];
  print(rows: Row[]): string;
  empty: Outcome;
}> = {
  tmux: {
    parse: parseTmux,
    print: (rows) =>
      lines(rows.filter(({ live }) => live), ({ name }, i) => `7-99-$${i}\t0\t1\t\t${name}`),
    empty: printed("", 1, "no server running on /tmp/tmux-0/default\n"),
  },
  zellij: {
    parse: parseZellij,
    print: (rows) =>
      "/tmp/zellij-0/0.43.1\n" +
      lines(rows, (row) => `${row.name} [Created 1day 2s ago] ${row.live ? "" : LOOKALIKES[1]}`),
    empty: printed("/tmp/zellij-0/0.43.1\n", 1, "No active zellij sessions found.\n"),
  },
  zmx: {
    parse: parseZmx,
    print: (rows) =>
      lines(
        rows,
        ({ name, live }, i) =>
          live
            ? `  name=${name}\tpid=${i}\tclients=0\tcreated=9\tstart_dir=/two\nlines\tpid=label`
            : `  name=${name}\terr=ConnectionRefused\tstatus=cleaning up`,
      ),
    empty: printed("", 0, "no sessions found in /tmp/zmx-0\n"),
  },
  herdr: {
    parse: parseHerdr,
    print: (rows) =>
      JSON.stringify({
        sessions: rows.map(({ name, live }) => ({ name, running: live, socket_path: "/s" })),
      }),
    empty: printed('{"sessions":[{"name":"default","running":false,"socket_path":"/s"}]}\n'),
  },
};

for (const [backend, { parse, print, empty }] of Object.entries(DIALECTS)) {
  property(`${backend}'s listing gives exactly its live sessions, however named`, rows, (rows) => {
    const live = rows.filter(({ live }) => live).map(({ name }) => name);
    same(parse(printed(print(rows))).map(({ name }) => name), live);
  });

  property(
    `a damaged ${backend} listing is read, or refused in one clean line`,
    fc.tuple(rows, damages, fc.constantFrom(0, 0, 0, 1, 137)),
    ([rows, injuries, status]) => {
      let sessions;
      try {
        sessions = parse(printed(toText(damaged(toBytes(print(rows)), injuries)), status));
      } catch (error) {
        equal(codeOf(error), "backend");
        return ok(!/\p{Cc}/u.test((error as Error).message));
      }
      equal(status, 0);
      ok(sessions.every(({ name }) => typeof name === "string"));
    },
  );

  Deno.test(`${backend} with no sessions is an empty list, and a failure is not`, () => {
    same(parse(empty), []);
    throws(() => parse(printed("", 1, "permission denied\n")), /permission denied/);
    throws(() => parse(printed("", 137)), /does not answer/);
    throws(() => parse(printed("usage:\n  try again\n")), /not a listing/);
  });
}

Deno.test("a zmx session that does not answer is listed without an identity", () => {
  const [sick] = parseZmx(printed("  name=a\terr=Timeout\tstatus=unreachable\n"));
  same([sick.name, sick.identity], ["a", ""]);
});

Deno.test("the probe tells a missing, old or strange program from one that will do", async () => {
  const probe = (outcome: Outcome) => tmux.probe({ run: () => Promise.resolve(outcome) });
  await rejects(probe(printed("", 127)), /tmux is not installed/);
  await rejects(probe(printed("/bin/sh\ntmux 1.8\n")), /1\.8 is too old/);
  await rejects(probe(printed("/bin/sh\nhello\n")), /gave no version/);
  await rejects(probe(printed("/bin/sh\n", 137)), /does not answer/);
  same(await probe(printed("/bin/zsh\ntmux next-3.10\n")), { version: "3.10", integrates: true });
  same(await probe(printed("/bin/zsh\ntmux 3.1c\n")), { version: "3.1c", integrates: false });
  same(await probe(printed("/bin/csh\ntmux 3.6a\n")), { version: "3.6a", integrates: false });
});
