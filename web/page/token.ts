/** The page's token. It is kept for this origin alone, which unlike a cookie's means this port. */

const given = new URLSearchParams(location.search).get("token");
if (given) sessionStorage.setItem("token", given);
// The address bar shows no token, and a reload needs none.
history.replaceState(null, "", "/app/");

export const TOKEN: string = sessionStorage.getItem("token") ?? localStorage.getItem("token") ?? "";

/** `button` keeps it for other tabs and later days, or forgets it. Unasked, a borrowed browser must not. */
export function offerToKeep(button: HTMLElement, isLasting: boolean): void {
  const isKept = (): boolean => localStorage.getItem("token") === TOKEN;
  const label = (): string =>
    button.textContent = isKept() ? "Stop keeping the address" : "Keep the address in this browser";
  button.hidden = !isLasting;
  button.onclick =
    () => (isKept() ? localStorage.removeItem("token") : localStorage.setItem("token", TOKEN),
      label());
  label();
}

export function askHub(path: string, signal?: AbortSignal): Promise<Response> {
  return fetch(path, { headers: { authorization: `Bearer ${TOKEN}` }, signal });
}
