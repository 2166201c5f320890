/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
/** Starts the page. */

import { Page } from "./page.ts";

new Page();
