import * as fc from "fast-check";
import { property } from "../support/fuzz.ts";
import { type Step, STEPS, World } from "./world.ts";

const STEPS_OF_A_CASE = 40;

const steps = fc.record({
  kind: fc.constantFrom(
    ...Object.keys(STEPS) as Step["kind"][],
    "line",
    "line",
    "line",
    "split",
    "rename",
  ),
  who: fc.nat(2),
  pick: fc.nat(255),
  waits: fc.boolean(),
});

property(
  `through ${STEPS_OF_A_CASE} steps no pane is lost, doubled or rebound, and each line arrives where it was begun or is reported`,
  fc.tuple(
    fc.array(steps, { minLength: STEPS_OF_A_CASE, maxLength: STEPS_OF_A_CASE }),
    fc.constantFrom(0, 0, 4),
  ),
  async ([steps, lagMs]) => {
    await using world = new World();
    world.stage.two.lagMs = lagMs;
    await world.check();
    for (const step of steps) await world.take(step);
    await world.conclude();
  },
  30,
);
