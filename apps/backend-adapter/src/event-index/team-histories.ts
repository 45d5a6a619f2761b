import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { LoggedEvent } from '@kimo/bus';
import type { InstanceEvent, TeamView } from '@kimo/contracts';

// Teams share this many open chunks, so that the uncompressed part is 16 MiB at most, however many teams there are.
const OPEN_CHUNKS = 256;
const CHUNK_BYTES = 65_536;

/** Consecutive events of a few teams, one on each line. Events are so much alike that they compress about tenfold. */
class Chunk {
  firstPosition = Infinity;
  lastPosition = 0;
  private length = 0;
  private isCompressed = false;

  constructor(private data: Buffer) {}

  hasRoomFor(bytes: number): boolean {
    return this.length + bytes <= this.data.length;
  }

  append(position: number, line: string): void {
    this.length += this.data.write(line, this.length);
    this.firstPosition = Math.min(this.firstPosition, position);
    this.lastPosition = position;
  }

  /** Returns the buffer that the chunk no longer needs. */
  compress(): Buffer {
    const { data } = this;
    // zlib returns a view of a larger buffer, so the bytes are copied.
    this.data = Buffer.from(new Uint8Array(deflateRawSync(data.subarray(0, this.length), { level: 4 })).buffer);
    this.isCompressed = true;
    return data;
  }

  lines(): string[] {
    const text = this.isCompressed ? inflateRawSync(this.data) : this.data.subarray(0, this.length);
    return text.toString().split('\n');
  }
}

interface Team {
  /** The index of the open chunk that takes this team's events. */
  readonly slot: number;
  /** The chunks that hold events of this team, oldest first. */
  chunks: Chunk[];
  name?: string | null;
  /** An id with previews alone, such as the admin's, is not listed as a team. */
  hasNonPreviewEvent?: boolean;
}

// JSON has no raw tab or line break, so neither can appear inside a field.
const linePrefixOf = (team: string): string => `${JSON.stringify(team)}\t`;

/** A compressed copy of the events of every team. */
export class TeamHistories {
  private readonly teams = new Map<string, Team>();
  private readonly openChunks: Chunk[] = [];
  private teamsSeen = 0;

  add({ position, event }: LoggedEvent): void {
    const id = event.data.team;
    if (id === null) return;
    const team = this.teams.get(id) ?? { slot: this.teamsSeen++ % OPEN_CHUNKS, chunks: [] };
    team.name = event.data.teamName ?? team.name;
    team.hasNonPreviewEvent ||= !event.data.preview;
    this.teams.set(id, team);
    const line = `${linePrefixOf(id)}${position}\t${JSON.stringify(event)}\n`;
    const chunk = this.chunkWithRoom(team.slot, Buffer.byteLength(line));
    chunk.append(position, line);
    if (team.chunks.at(-1) !== chunk) team.chunks.push(chunk);
  }

  /** Yields the team's events with a position from `from` up to but not including `before`, newest first. */
  *newestFirst(team: string, from: number, before: number): Generator<LoggedEvent> {
    const prefix = linePrefixOf(team);
    for (const chunk of this.teams.get(team)?.chunks.toReversed() ?? []) {
      if (chunk.firstPosition >= before) continue;
      for (const line of chunk.lines().reverse()) {
        if (!line.startsWith(prefix)) continue;
        const [, digits, json = ''] = line.split('\t');
        const position = Number(digits);
        if (position < from) return;
        if (position < before) yield { position, event: JSON.parse(json) as InstanceEvent };
      }
    }
  }

  listTeams(): TeamView[] {
    return [...this.teams].flatMap(([team, { name = null, hasNonPreviewEvent }]) =>
      hasNonPreviewEvent ? { team, teamName: name } : [],
    );
  }

  forgetBefore(position: number): void {
    for (const [id, team] of this.teams) {
      team.chunks = team.chunks.filter(({ lastPosition }) => lastPosition >= position);
      if (team.chunks.length === 0) this.teams.delete(id);
    }
  }

  private chunkWithRoom(slot: number, bytes: number): Chunk {
    const open = this.openChunks[slot];
    if (open?.hasRoomFor(bytes)) return open;
    const freed = open?.compress();
    const size = Math.max(bytes, CHUNK_BYTES);
    return (this.openChunks[slot] = new Chunk(freed?.length === size ? freed : Buffer.allocUnsafe(size)));
  }
}
