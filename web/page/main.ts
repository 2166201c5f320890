/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
/** Starts the page. */

import { Page } from "./page.ts";

// The cookie has taken the token's place.
history.replaceState(null, "", location.pathname);
new Page();
