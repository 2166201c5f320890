/** The popups' looks. Whatever text they are given is shown as text. */

import { Box, Text } from "ink";
import type { ReactElement, ReactNode } from "react";
import { printable } from "../../term/screen/unicode.ts";
import { widthOf } from "../../term/painting/text.ts";
import type { ListRow } from "../../wall/widgets/popup.ts";

/** The keys column of the help. */
const KEYS_WIDTH = 10;

/** Longer labels lose their start, so that the notes beside them still show. */
const WIDEST_LABEL = 64;

interface FrameProps {
  title: string;
  position?: string;
  footer: string;
  fills?: boolean;
  children: ReactNode;
}

function Field({ text }: { text: string | undefined }): ReactNode {
  return text !== undefined && (
    <Text wrap="truncate-start">
      {printable(text)}
      <Text inverse>&nbsp;</Text>
    </Text>
  );
}

function Frame({ title, position = "", footer, fills, children }: FrameProps): ReactElement {
  return (
    <Box>
      <Box flexDirection="column" borderStyle="round" paddingX={1} flexGrow={fills ? 1 : 0}>
        <Text wrap="truncate">
          <Text bold>{printable(title)}</Text> <Text dimColor>{position}</Text>
        </Text>
        {children}
        <Text dimColor wrap="truncate">{footer}</Text>
      </Box>
    </Box>
  );
}

export interface DialogProps {
  title: string;
  lines: readonly string[];
  /** What has been typed, if anything is to be. */
  field?: string;
  footer: string;
}

/** A question or a prompt. */
export function Dialog({ lines, field, ...frame }: DialogProps): ReactElement {
  return (
    <Frame {...frame}>
      {lines.map((line, i) => <Text key={i}>{printable(line) || " "}</Text>)}
      <Field text={field} />
    </Frame>
  );
}

export interface ListProps extends Omit<FrameProps, "children" | "fills"> {
  field?: string;
  rows: readonly ListRow[];
  /** It keeps this many rows however few it has, so that it does not jump as it is filtered. */
  height: number;
  selected: number;
  /** Shown when there are no rows. */
  empty: string;
}

function Rows({ rows, selected }: Pick<ListProps, "rows" | "selected">): ReactElement {
  const width = Math.min(WIDEST_LABEL, Math.max(0, ...rows.map((row) => widthOf(row.label)))) + 2;
  return (
    <>
      {rows.map(({ label, notes, flag }, i) => (
        <Box key={i}>
          <Box width={2} flexShrink={0}>
            <Text bold>{i === selected ? ">" : ""}</Text>
          </Box>
          <Box width={width} flexShrink={0} paddingRight={2}>
            <Text inverse={i === selected} wrap="truncate-start">{printable(label)}</Text>
          </Box>
          <Text wrap="truncate">
            {flag && <Text bold>{`[${printable(flag)}] `}</Text>}
            <Text dimColor={i !== selected}>{printable(notes.join(" · "))}</Text>
          </Text>
        </Box>
      ))}
    </>
  );
}

/** Rows to choose from. */
export function List({ rows, selected, empty, field, height, ...frame }: ListProps): ReactElement {
  return (
    <Frame {...frame} fills>
      <Field text={field} />
      <Box flexDirection="column" minHeight={height}>
        {rows.length === 0 && <Text>{printable(empty)}</Text>}
        <Rows rows={rows} selected={selected} />
      </Box>
    </Frame>
  );
}

export interface ChooserProps extends Omit<ListProps, "empty" | "field" | "height"> {
  /** Why there is a choice to make. */
  trouble: string;
}

/** What a backend pane is to show. */
export function Chooser({ rows, selected, trouble, ...frame }: ChooserProps): ReactElement {
  return (
    <Frame {...frame}>
      {trouble !== "" && <Text>{printable(trouble)}</Text>}
      <Rows rows={rows} selected={selected} />
    </Frame>
  );
}

export interface KeyListProps {
  title: string;
  columns: readonly (readonly (readonly [keys: string, does: string])[])[];
  width: number;
  footer: string;
}

/** Keys and what they do. */
export function KeyList({ columns, width, ...frame }: KeyListProps): ReactElement {
  return (
    <Frame {...frame}>
      <Box>
        {columns.map((column, i) => (
          <Box key={i} flexDirection="column" width={width}>
            {column.map(([keys, does]) => (
              <Text key={keys} wrap="truncate">
                <Text bold>{printable(keys).padEnd(KEYS_WIDTH - 1)}</Text> {does}
              </Text>
            ))}
          </Box>
        ))}
      </Box>
    </Frame>
  );
}
