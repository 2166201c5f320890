/** Giving the image worker its jobs, one at a time. It exists only while there are some. */

import { Timer, within } from "../../../system/clock.ts";
import { restoreUnpacked } from "../../../system/unpacked.ts";
import { isPngOf } from "../../../term/images/picture.ts";
import { checkWanted, type Original } from "./image_cache.ts";
import type { ImageJob } from "./image_worker.ts";

const IDLE_MS = 20_000;
/** Far more than the largest image takes. */
const PATIENCE_MS = 30_000;

let worker: Worker | undefined;
/** The key of the image that it has. */
let held = "";
let queue: Promise<unknown> = Promise.resolve();
const idle = new Timer(dismiss);

function dismiss(): void {
  worker?.terminate();
  [worker, held] = [undefined, ""];
}

async function send(original: Original, job: ImageJob): Promise<Uint8Array | undefined> {
  if (!worker) await restoreUnpacked();
  const own = worker ??= new Worker(new URL("image_worker.js", import.meta.url), {
    type: "module",
  });
  const answer = new Promise<Uint8Array | undefined>((resolve, reject) => {
    own.onmessage = ({ data }) => resolve(data);
    own.onerror = (event) => (event.preventDefault(), reject(event.error));
  });
  idle.clear();
  own.postMessage(held === (held = original.key) ? job : { ...job, original });
  return await within(PATIENCE_MS, answer, () => new Error("no answer")).catch(() => void dismiss())
    .finally(() => idle.set(IDLE_MS));
}

/** Undefined if the image is damaged. Rejects if by its turn it is not `wanted`. */
export function renderImage(
  original: Original,
  job: ImageJob,
  wanted: () => boolean,
): Promise<Uint8Array | undefined> {
  const result = queue.then(
    () => (checkWanted(wanted), send(original, job).catch(() => undefined)),
  );
  queue = result.catch(() => {});
  return result;
}

/** `original` as a PNG whose header tells the truth. */
export function asPng(original: Original, wanted: () => boolean): Promise<Uint8Array | undefined> {
  const { image, bytes } = original, isReady = image.format === "png" && isPngOf(bytes, image);
  return isReady ? Promise.resolve(bytes) : renderImage(original, { want: "png" }, wanted);
}
