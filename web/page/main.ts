/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
/** Starts the page. */

import { admitTerminalStyles } from "./dom.ts";
import { Page } from "./page.ts";
import { measureWithoutLayout } from "./ruler.ts";

// The cookie has taken the token's place.
history.replaceState(null, "", location.pathname);
admitTerminalStyles();
measureWithoutLayout();
new Page();
