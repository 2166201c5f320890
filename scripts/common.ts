/** What the build's scripts share. */

export const BUNDLE_FOLDER = "dist/bundle";

/** Runs a program with this terminal, and exits if it fails. */
export async function run(program: string, args: readonly string[]): Promise<void> {
  const { code } = await new Deno.Command(program, { args: [...args] }).spawn().status;
  if (code !== 0) Deno.exit(code);
}
