/** Who may talk to the hub. */

/** Whether the hub goes by this name. Any other may be a stranger's that was pointed here. */
export type AnswersTo = (hostname: string) => boolean;

/** Whether `hostname`, as in a URL or without its brackets, can only mean this machine. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/.test(hostname);
}

/** Whether `request` is for another name, or from another origin's page. */
export function isForeign({ url, headers }: Request, answersTo: AnswersTo): boolean {
  const target = URL.parse(url);
  if (!target || !answersTo(target.hostname)) return true;
  const named = URL.parse(`${target.protocol}//${headers.get("host") ?? target.host}`);
  return named?.href !== `${target.origin}/` ||
    (headers.get("origin") ?? target.origin) !== target.origin;
}

/** Never a cookie, which a browser would send to every port of the host. */
export function tokenOf({ url, headers }: Request): string {
  return /^Bearer +(.*)$/i.exec(headers.get("authorization") ?? "")?.[1] ??
    new URL(url).searchParams.get("token") ?? "";
}
