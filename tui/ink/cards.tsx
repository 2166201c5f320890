/** What stands in for a session: the cards of panes that are not live, and the empty wall. */

import { Box, Text } from "ink";
import type { ReactElement } from "react";
import { printable } from "../../term/screen/unicode.ts";

export interface CardProps {
  heading: string;
  detail: string;
  /** Keys, each with what it does. */
  hints: readonly (readonly [string, string])[];
  /** There is no room for a border. */
  bare: boolean;
}

/** A pane's state, the reason, and the keys that it takes. */
export function Card({ heading, detail, hints, bare }: CardProps): ReactElement {
  return (
    <Box>
      <Box flexDirection="column" borderStyle={bare ? undefined : "round"} paddingX={bare ? 0 : 1}>
        <Text bold>{printable(heading)}</Text>
        {detail !== "" && <Text>{detail.split("\n").map(printable).join("\n")}</Text>}
        {hints.map(([key, does]) => (
          <Text key={key}>
            <Text bold>{key}</Text> <Text dimColor>{does}</Text>
          </Text>
        ))}
      </Box>
    </Box>
  );
}

/** The one line of a wall with no panes. */
export function EmptyWall({ hint }: { hint: string }): ReactElement {
  return (
    <Text>
      <Text bold>The wall is empty.</Text> <Text dimColor>{hint}</Text>
    </Text>
  );
}
