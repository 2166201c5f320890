/** What a picture has to be, whether it comes from a daemon or from a hand-over. */

import * as v from "valibot";
import { Count } from "../numbers.ts";
import { IMAGE_FORMATS, isWithinLimits, MAX_IMAGE_BYTES } from "./picture.ts";

const Side = v.pipe(Count, v.minValue(1));
const Cells = v.pipe(v.number(), v.minValue(0), v.maxValue(1e6));
const Extent = v.pipe(Cells, v.minValue(1e-6));

const ImageFields = v.pipe(
  v.object({
    serial: Count,
    format: v.picklist(IMAGE_FORMATS),
    isDeflated: v.boolean(),
    length: v.pipe(Count, v.maxValue(MAX_IMAGE_BYTES)),
    width: Side,
    height: Side,
  }),
  v.check((image) => isWithinLimits(image)),
);

export const PictureFields = v.pipe(
  v.object({
    image: ImageFields,
    source: v.object({ x: Count, y: Count, width: Side, height: Side }),
    area: v.object({ x: Cells, y: Cells, width: Extent, height: Extent }),
  }),
  v.check(({ image, source }) =>
    source.x + source.width <= image.width && source.y + source.height <= image.height
  ),
);

/** How kitty's protocol knows a picture. */
const Naming = v.object({ placement: Count, z: v.number(), isVirtual: v.boolean() });
export type Naming = v.InferOutput<typeof Naming>;

/** The bytes of its images go apart, in this order. */
export const ImageStoreFields = v.object({
  lastId: Count,
  lastSerial: Count,
  images: v.array(v.object({ image: ImageFields, id: v.optional(Count), number: Count })),
  pictures: v.array(v.object({ id: Count, picture: PictureFields, naming: v.optional(Naming) })),
  /** The keys of an upload that is under way, whose bytes come last. */
  upload: v.optional(
    v.object({ keys: v.record(v.string(), v.string()), failure: v.optional(v.string()) }),
  ),
});
export type ImageStoreFields = v.InferOutput<typeof ImageStoreFields>;
