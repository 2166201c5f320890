/** The page's token. It is kept for this origin alone, which unlike a cookie's means this port. */

const given = new URLSearchParams(location.search).get("token");
if (given) sessionStorage.setItem("token", given);
// The address bar shows no token, and a reload needs none.
history.replaceState(null, "", "/app/");

export const TOKEN: string = sessionStorage.getItem("token") ?? localStorage.getItem("token") ?? "";

/** Keeps it for other tabs, and for after the browser has closed. */
export function rememberToken(): void {
  localStorage.setItem("token", TOKEN);
}

export function askHub(path: string, signal?: AbortSignal): Promise<Response> {
  return fetch(path, { headers: { authorization: `Bearer ${TOKEN}` }, signal });
}
