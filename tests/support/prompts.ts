/** Real programs that ask a question, and real ones that do not. Each line is for bash, in an empty folder. */

const REPOSITORY = "git init -q; echo a >f; git add f; echo b >>f";

/** The programs that a line needs, the line, and what it shows once it has started. */
export type Sample = [programs: string, line: string, shown: RegExp];

// deno-fmt-ignore
export const QUESTIONS: Sample[] = [
  ["ssh-keygen", "ssh-keygen -t ed25519", /Enter file/],
  ["ssh-keygen", "ssh-keygen -t ed25519 -f k", /passphrase/],
  ["ssh-keygen", "touch k; ssh-keygen -t ed25519 -f k", /Overwrite/],
  ["rm", "touch f; rm -i f", /remove/],
  ["cp", "touch f g; cp -i f g", /overwrite/],
  ["mv", "touch f g; mv -i f g", /overwrite/],
  ["ln", "touch f g; ln -i f g", /replace/],
  ["find", "touch f; find f -ok rm {} +  2>/dev/null; find f -ok rm {} \\;", /> \?/],
  ["xargs", "echo f | xargs -p touch", /touch f ?\?/],
  ["gzip", "touch f f.gz; gzip f", /overwrite/],
  ["git", `${REPOSITORY}; git add -p`, /Stage this/],
  ["git", "git init -q; echo url=https://x.invalid | git -c credential.helper= credential fill", /Username/],
  ["openssl", "openssl enc -aes-256-cbc -in /dev/null", /password/],
  ["openssl", "openssl req -new -newkey ed25519 -nodes", /Country/],
  ["bash", "read -p 'Your name: '", /^Your/m],
  ["bash", "read -sp 'Secret: '", /^Secret/m],
  ["bash", "read -ep 'Which branch? '", /^Which/m],
  ["bash", "read -n1 -p 'Press any key to continue'", /^Press/m],
  ["bash", "echo 'Are you sure?'; read", /^Are/m],
  ["sh", "sh -c 'printf \"Do you want to continue? [Y/n] \"; read x'", /^Do you/m],
  ["python3", "python3 -c 'input(\"How many? \")'", /^How/m],
  ["python3", "python3 -c 'import readline; input(\"Project name [demo]: \")'", /^Project/m],
  ["python3", "python3 -c 'import getpass; getpass.getpass()'", /^Password/m],
  ["perl", "perl -e '$|=1; print \"Enter a number \"; <STDIN>'", /^Enter/m],
];

// deno-fmt-ignore
export const QUIET_JOBS: Sample[] = [
  ["vim", "vim -u NONE", /^~/m],
  ["vim", "printf 'Continue? [y/N] ' >f; vim -u NONE '+startinsert!' f", /^Continue/m],
  ["less", "seq 500 | less", /^:/m],
  ["less", "seq 500 | less -X", /^:/m],
  ["less", "seq 5 | less -X", /END/],
  ["more", "seq 500 >f; more f", /More/],
  ["htop", "htop -d 100", /Quit/],
  ["top", "top -d 100", /PID/],
  ["python3", "python3 -q", /^>>>/m],
  ["python3", "python3 -c 'breakpoint(); 1'", /Pdb/],
  ["python3", "python3 -m http.server -b 127.0.0.1 0", /Serving/],
  ["perl", "perl -de0", /DB<1>/],
  ["sh", "PS1='inner$ ' sh", /^inner/m],
  ["zsh", "zsh -f", /[#%] *$/m],
  ["tail", "echo 'is anybody there?' >f; tail -f f", /^is any/m],
  ["tail", "echo 'Proceed? [y/N]' >f; tail -f f", /^Proceed/m],
  ["cat", "echo ready-$?; cat", /ready-0/],
  ["bash", "printf 'What could go wrong?'; sleep 100", /^What/m],
  ["bash", "printf 'Downloading: '; sleep 100", /^Down/m],
  ["bash", "stty -echo; printf '[####    ] 50%%'; sleep 100", /^\[#/m],
  ["bash", "echo 'Proceed? [y/N] y'; echo building; sleep 100", /^building/m],
  ["watch", "watch -n 100 date", /^Every/m],
];
