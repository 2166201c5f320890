/** The numbers of the hub's messages that the page needs too. They are apart so that it bundles no schemas. */

/** The rows of a history that one message carries. */
export const HISTORY_PAGE_ROWS = 128;
/** A screen update is a binary message: this many bytes of pane id, then the update. */
export const SCREEN_HEADER_BYTES = 4;
/** In place of a pane's id: the popup's preview. */
export const PREVIEW_ID = 0;

/** The rows above its screen that a preview can scroll to. */
export const PREVIEW_HISTORY_ROWS = 500;

/** How long a page's viewer, and input that has not reached it, wait for the connection. */
export const RECONNECT_MS = 30_000;

/** The close code of a socket whose address has expired or been revoked. */
export const ADDRESS_ENDED = 4001;
