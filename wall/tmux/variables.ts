/** The variables of tmux's formats. */

import { LOCAL } from "../../state/host_names.ts";
import type { Rect } from "../../state/layout/geometry.ts";
import { TMUX_VERSION } from "../../state/shim.ts";
import type { Size } from "../../term/screen/cell.ts";
import {
  ALTERNATE_SCREEN,
  AUTOWRAP,
  CURSOR_KEYS,
  CURSOR_VISIBLE,
  INSERT,
  KEYPAD,
  MOUSE_CLICK,
  MOUSE_DRAG,
  MOUSE_MOTION,
  MOUSE_SGR,
  MOUSE_TRACKING,
  MOUSE_UTF8,
  ORIGIN,
} from "../../term/screen/modes.ts";
import {
  type PaneFacts,
  type Position,
  programOf,
  type TabFacts,
  type WallFacts,
  type WorkspaceFacts,
} from "./facts.ts";

type Value = string | number | boolean | undefined;

/** What they need of a view. */
interface View {
  facts: WallFacts;
  notes: ReadonlyMap<string, string>;
  asker: { socket: string; pid: number; variable(name: string): string | undefined };
  within(workspace: WorkspaceFacts): Position;
  sessionId(workspace: WorkspaceFacts): string;
  windowId(tab: TabFacts): string;
  paneId(pane: PaneFacts): string;
  indexes(workspace: WorkspaceFacts): Map<TabFacts, number>;
  paneIndex(at: Position): number;
  lastTab(workspace: WorkspaceFacts): TabFacts | undefined;
  lastPane(tab: TabFacts): PaneFacts | undefined;
  usual(name: string): string | undefined;
  isSynchronized(at: Position): boolean;
}

function flagsOf(view: View, { workspace, tab }: Position): string {
  return (tab.flag ? "!" : "") + (tab.isActive ? "*" : tab === view.lastTab(workspace) ? "-" : "") +
    (tab.isZoomed ? "Z" : "");
}

const OF_SERVER: Record<string, (view: View) => Value> = {
  host: () => Deno.hostname(),
  host_short: () => Deno.hostname().split(".")[0],
  pid: ({ asker }) => asker.pid,
  uid: () => Deno.uid() ?? 0,
  user: ({ asker }) => asker.variable("USER"),
  socket_path: ({ asker }) => asker.socket,
  version: () => TMUX_VERSION,
  server_sessions: ({ facts }) => facts.workspaces.length,
  waiting: ({ facts }) => facts.waiting,
};

const OF_CLIENT: Record<string, (view: View) => Value> = {
  client_name: () => "mux",
  client_tty: () => "mux",
  client_termname: () => "xterm-256color",
  client_width: ({ facts }) => facts.size.cols,
  client_height: ({ facts }) => facts.size.rows + 1,
  client_prefix: ({ facts }) => facts.isPrefixed,
  client_key_table: ({ facts }) => facts.isPrefixed ? "prefix" : "root",
  client_session: ({ facts }) => facts.workspaces.find(({ isShown }) => isShown)?.name,
  client_last_session: ({ facts }) => facts.workspaces.findLast(({ isShown }) => !isShown)?.name,
  client_readonly: () => false,
  client_control_mode: () => false,
  client_utf8: () => true,
};

const OF_PANE: Record<string, (at: Position, view: View) => Value> = {
  session_id: ({ workspace }, view) => view.sessionId(workspace),
  session_name: ({ workspace }) => workspace.name,
  session_windows: ({ workspace }) => workspace.tabs.length,
  session_attached: ({ workspace }) => workspace.isShown,
  session_path: (at, view) =>
    view.notes.get(`path ${view.sessionId(at.workspace)}`) ?? at.workspace.tabs[0].panes[0].folder,
  session_created: ({ workspace }, view) => view.notes.get(`created ${view.sessionId(workspace)}`),
  session_grouped: () => false,
  active_window_index: ({ workspace }, view) =>
    view.indexes(workspace).get(view.within(workspace).tab),
  last_window_index: ({ workspace }, view) => Math.max(...view.indexes(workspace).values()),
  window_id: ({ tab }, view) => view.windowId(tab),
  window_index: ({ workspace, tab }, view) => view.indexes(workspace).get(tab),
  window_name: ({ tab }) => tab.name,
  window_active: ({ tab }) => tab.isActive,
  window_panes: ({ tab }) => tab.panes.length,
  window_layout: ({ tab }) => tab.layout,
  window_visible_layout: ({ tab }) => tab.layout,
  window_width: (_, { facts }) => facts.size.cols,
  window_height: (_, { facts }) => facts.size.rows,
  window_flags: (at, view) => flagsOf(view, at),
  window_raw_flags: (at, view) => flagsOf(view, at),
  window_zoomed_flag: ({ tab }) => tab.isZoomed,
  window_bell_flag: ({ tab }) => tab.flag !== "",
  window_activity_flag: () => false,
  window_linked: () => false,
  window_bigger: () => false,
  window_last_flag: ({ workspace, tab }, view) => tab === view.lastTab(workspace),
  window_start_flag: ({ workspace, tab }) => tab === workspace.tabs[0],
  window_end_flag: ({ workspace, tab }) => tab === workspace.tabs.at(-1),
  pane_id: ({ pane }, view) => view.paneId(pane),
  pane_index: (at, view) => view.paneIndex(at),
  pane_active: ({ pane }) => pane.isActive,
  pane_last: ({ tab, pane }, view) => pane === view.lastPane(tab),
  pane_title: ({ pane }) => pane.title || (pane.host === LOCAL ? Deno.hostname() : pane.host),
  pane_current_path: ({ pane }) => pane.folder,
  pane_current_command: ({ pane }, view) => programOf(pane.command || view.usual("default-shell")!),
  pane_start_command: ({ pane }, view) => view.notes.get(`command ${view.paneId(pane)}`) ?? "",
  pane_start_path: ({ pane }, view) => view.notes.get(`path ${view.paneId(pane)}`),
  pane_pid: ({ pane }) => pane.pid,
  // Another host's would name a stranger's terminal here.
  pane_tty: ({ pane }) => pane.host === LOCAL ? pane.terminal.device : undefined,
  pane_dead: ({ pane }) => pane.isDead,
  pane_dead_status: ({ pane }) => pane.isDead ? pane.status : undefined,
  pane_in_mode: ({ pane }) => pane.scrolledBy !== undefined,
  pane_mode: ({ pane }) => pane.scrolledBy === undefined ? "" : "copy-mode",
  scroll_position: ({ pane }) => pane.scrolledBy,
  pane_synchronized: (at, view) => view.isSynchronized(at),
  pane_marked: ({ pane }, { notes }) => notes.get("marked") === pane.key,
  pane_marked_set: (_, { notes }) => notes.has("marked"),
  pane_input_off: () => false,
  pane_host: ({ pane }) => pane.host,
  pane_state: ({ pane }) => pane.state,
  cursor_x: ({ pane }) => pane.terminal.x,
  cursor_y: ({ pane }) => pane.terminal.y,
  scroll_region_upper: ({ pane }) => pane.terminal.top,
  scroll_region_lower: ({ pane: { terminal: { bottom } } }) => bottom && bottom - 1,
  history_size: ({ pane }) => pane.terminal.lines,
  history_limit: ({ pane }) => pane.terminal.limit,
  history_bytes: ({ pane }) => pane.terminal.bytes,
};

const OF_PLACE: Record<string, (rect: Rect, window: Size) => Value> = {
  pane_width: ({ cols }) => cols,
  pane_height: ({ rows }) => rows,
  pane_left: ({ x }) => x,
  pane_top: ({ y }) => y,
  pane_right: ({ x, cols }) => x + cols - 1,
  pane_bottom: ({ y, rows }) => y + rows - 1,
  pane_at_left: ({ x }) => x === 0,
  pane_at_top: ({ y }) => y === 0,
  pane_at_right: ({ x, cols }, window) => x + cols === window.cols,
  pane_at_bottom: ({ y, rows }, window) => y + rows === window.rows,
};

const MODE_FLAGS: Record<string, number> = {
  alternate_on: ALTERNATE_SCREEN,
  cursor_flag: CURSOR_VISIBLE,
  insert_flag: INSERT,
  keypad_cursor_flag: CURSOR_KEYS,
  keypad_flag: KEYPAD,
  origin_flag: ORIGIN,
  wrap_flag: AUTOWRAP,
  mouse_standard_flag: MOUSE_CLICK,
  mouse_button_flag: MOUSE_DRAG,
  mouse_all_flag: MOUSE_MOTION,
  mouse_any_flag: MOUSE_TRACKING,
  mouse_sgr_flag: MOUSE_SGR,
  mouse_utf8_flag: MOUSE_UTF8,
};

export const VARIABLES: string[] = [OF_SERVER, OF_CLIENT, OF_PANE, OF_PLACE, MODE_FLAGS].flatMap(
  Object.keys,
);

export function variableOf(name: string, view: View, at: Position | undefined): Value {
  if (Object.hasOwn(OF_PLACE, name)) {
    const { size } = view.facts;
    return at &&
      OF_PLACE[name](
        at.tab.isZoomed && at.pane.isActive ? { x: 0, y: 0, ...size } : at.pane.rect,
        size,
      );
  }
  if (Object.hasOwn(MODE_FLAGS, name)) {
    return at && (at.pane.terminal.modes & MODE_FLAGS[name]) !== 0;
  }
  if (Object.hasOwn(OF_PANE, name)) return at && OF_PANE[name](at, view);
  if (Object.hasOwn(OF_CLIENT, name)) {
    return view.facts.hasViewer ? OF_CLIENT[name](view) : undefined;
  }
  if (Object.hasOwn(OF_SERVER, name)) return OF_SERVER[name](view);
  const owners = [...at ? [view.sessionId(at.workspace)] : [], "global"];
  const noted = owners.map((owner) => view.notes.get(`variable ${owner} ${name}`)).find((one) =>
    one !== undefined
  );
  return noted?.slice(1) ?? (/^\w+$/.test(name) ? view.asker.variable(name) : undefined);
}
