/** `mux licences`. */

/** Prints the notices that the build left beside the bundled code. */
export async function licences(): Promise<void> {
  console.log((await Deno.readTextFile(new URL("licences.txt", import.meta.url))).trimEnd());
}
