/** The browser's notifications, for sessions that want a person. */

/** Browsers ask for permission only after a click, which `button` is there to get. */
export function offerNotifications(button: HTMLElement): void {
  const show = (): boolean =>
    button.hidden = !("Notification" in globalThis) || Notification.permission !== "default";
  button.onclick = () => Notification.requestPermission().then(show);
  show();
}

export async function raise(
  { title, body }: { title: string; body: string },
  clicked: () => void,
): Promise<void> {
  if (!("Notification" in globalThis) || Notification.permission !== "granted") return;
  const options = { body, icon: "/app/icon.png" };
  try {
    new Notification(title, options).onclick = () => (focus(), clicked());
  } catch {
    // A phone's browser leaves them to a service worker.
    await navigator.serviceWorker.register("/app/notifier.js");
    navigator.serviceWorker.onmessage = clicked;
    await (await navigator.serviceWorker.ready).showNotification(title, options);
  }
}
