/** One path on a host that leads to the forwarded agent, for shells that outlive the login. */

/** Names the link, and keeps the login's own socket. Hosts may share a home, so it has the host's name. */
const LOCATE = "mux_agent=$(uname -n); mux_forwarded=$SSH_AUTH_SOCK; " +
  'mux_agent="${XDG_STATE_HOME:-$HOME/.local/state}/mux/agent.${mux_agent%%.*}"';

/** Points the link at this login's agent, if it has one. */
const CLAIM = '{ [ -S "$mux_forwarded" ] && [ "$mux_forwarded" != "$mux_agent" ] && ' +
  'mkdir -p "${mux_agent%/*}" && ln -sf "$mux_forwarded" "$mux_agent"; } 2>/dev/null';

/** A script that has what it starts use the link. Without `-A`, an agent that the login has is kept. */
export function useAgentLink(forwardAgent: boolean): string {
  const path = forwardAgent ? "$mux_agent" : "${SSH_AUTH_SOCK:-$mux_agent}";
  return `${LOCATE}; export SSH_AUTH_SOCK="${path}"`;
}

/** What a host's standing shell runs first, and then before each script. */
export function keepAgentLink(forwardAgent: boolean): { first: string; each: string } {
  if (!forwardAgent) return { first: useAgentLink(false), each: ":" };
  // When a newer login leaves, its socket goes, and this one takes the link back.
  return { first: `${useAgentLink(true)}; ${CLAIM}`, each: `[ -S "$mux_agent" ] || ${CLAIM}` };
}
