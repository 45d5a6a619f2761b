/** The replies of Traefik, nginx, HAProxy and Envoy for a host that they do not know, or cannot reach. */
export function isRouterError(status: number, body: string): boolean {
  // The Gateway API prescribes a 500 for a route whose Service the router has not seen yet.
  if (status === 500) return /^(Internal Server Error\n?)?$/.test(body);
  if (status === 404) return /^(404 page not found\n)?$|<center>nginx<\/center>|default backend/.test(body);
  return status === 502 || status === 503 || status === 504;
}

/** What KIMO's router writes on its TCP port. */
export const ROUTER_TICKET_PROMPT = 'Ticket: ';
export const ROUTER_TICKET_UNKNOWN = 'No running instance has this ticket.\n';
export const ROUTER_TICKET_UNAVAILABLE = 'The instance is not answering, or has too many connections.\n';
