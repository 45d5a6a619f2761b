/** A team that has events in the event log. */
export interface TeamView {
  readonly team: string;
  /** From the team's newest event that has a name. */
  readonly teamName: string | null;
}

/** The items of the team with this id, or else of those with this name. An id comes first: teams choose their names. */
export function selectTeam<T extends { team: string | null; teamName?: string | null }>(
  items: readonly T[],
  idOrName: string,
): T[] {
  const wanted = idOrName.trim();
  const byId = items.filter(({ team }) => team === idOrName || team === wanted);
  return byId.length > 0 ? byId : items.filter(({ teamName }) => teamName?.toLowerCase() === wanted.toLowerCase());
}
