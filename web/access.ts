/** Who may talk to the hub. */

import { createHash, timingSafeEqual } from "node:crypto";
import { parse as parseCookies } from "hono/utils/cookie";

/** What a request has to show. */
export interface Gate {
  token: string;
  /** The name of the cookie that stands in for the token. */
  cookie: string;
  /** Whether the hub goes by this name. Any other may be a stranger's that was pointed here. */
  answersTo(hostname: string): boolean;
}

/** Whether `hostname`, as in a URL or without its brackets, can only mean this machine. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/.test(hostname);
}

function isSame(given: string, secret: string): boolean {
  const digest = (text: string): Uint8Array => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}

/** The status that turns `request` away, if any does. */
export function refusalOf({ url, headers }: Request, gate: Gate): 401 | 403 | undefined {
  const target = URL.parse(url);
  if (!target || !gate.answersTo(target.hostname)) return 403;
  const named = URL.parse(`${target.protocol}//${headers.get("host") ?? target.host}`);
  if (named?.href !== `${target.origin}/`) return 403;
  if ((headers.get("origin") ?? target.origin) !== target.origin) return 403;
  const token = /^Bearer +(.*)$/i.exec(headers.get("authorization") ?? "")?.[1] ??
    target.searchParams.get("token") ??
    parseCookies(headers.get("cookie") ?? "", gate.cookie)[gate.cookie];
  return token !== undefined && isSame(token, gate.token) ? undefined : 401;
}
