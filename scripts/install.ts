/** Copies `dist/mux` to a folder on the user's PATH, or to the folder given as an argument. */

const home = Deno.env.get("HOME");
const path = (Deno.env.get("PATH") ?? "").split(":");
const own = [`${home}/.local/bin`, `${home}/bin`, `${home}/.deno/bin`];
const usual = Deno.uid() === 0 ? [...own, "/usr/local/bin"] : own;
const folder = Deno.args[0] ?? usual.find((folder) => path.includes(folder)) ?? own[0];

await Deno.mkdir(folder, { recursive: true });
// Renamed into place, so that a running mux keeps the file it started from.
await Deno.copyFile("dist/mux", `${folder}/.mux.new`);
await Deno.rename(`${folder}/.mux.new`, `${folder}/mux`);
console.log(`installed ${folder}/mux`);
// Where `man` looks for the programs of a `bin`.
if (folder.endsWith("/bin")) {
  const pages = `${folder.slice(0, -"/bin".length)}/share/man/man1`;
  const { stdout } = await new Deno.Command("dist/mux", { args: ["manual"] }).output();
  await Deno.mkdir(pages, { recursive: true });
  await Deno.writeFile(`${pages}/mux.1`, stdout);
}
if (!path.includes(folder)) {
  console.log(`That folder is not on your PATH. Add this to your shell's profile:`);
  console.log(`  export PATH="${folder}:$PATH"`);
}
