// The service worker, whose one job is to bring the page forward when its notification is tapped.
addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(
    self.clients.matchAll({ includeUncontrolled: true }).then(([page]) => {
      page?.postMessage("tapped");
      return page?.focus();
    }),
  );
});
