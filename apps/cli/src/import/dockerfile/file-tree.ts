import { posix } from 'node:path';
import { FlagScanner, MAX_TEXT_BYTES } from '../../image/flag-scanner';
import type { Ownership } from './accounts';

export interface TreeFile extends Ownership {
  readonly mode: number;
  /** The file on this machine that this is a copy of. */
  readonly origin?: string;
  /** Gives the same function for every copy of a file, so that the content is searched once. */
  readonly read: () => Iterable<Buffer>;
}

/** The content of a small text file. */
export function readSmallTextFile(file: TreeFile): string | undefined {
  const scanner = new FlagScanner([]);
  let size = 0;
  for (const chunk of file.read()) {
    if ((size += chunk.length) > MAX_TEXT_BYTES) return undefined;
    scanner.push(chunk);
  }
  return scanner.text();
}

/** Folders that nearly every base image has. */
const STANDARD_FOLDERS =
  '/ /bin /etc /home /mnt /opt /root /sbin /srv /tmp /usr /usr/bin /usr/local/bin /usr/src /var /var/www /var/www/html';

function globToRegExp(glob: string): RegExp {
  const source = glob.replace(/\[[^\]/]+\]|[^\w/]/g, (part) => {
    if (part.length > 1)
      return `[${part
        .slice(1, -1)
        .replace(/^!/, '^')
        .replace(/\\|(?<=[^a-z\d])-|-(?![a-z\d])/gi, '\\$&')}]`;
    return { '*': '[^/]*', '?': '[^/]' }[part] ?? `\\${part}`;
  });
  return new RegExp(`^${source}$`);
}

/** The files of a build context or of a build stage, by absolute path. A base image's own files are not known. */
export class FileTree {
  constructor(
    readonly files = new Map<string, TreeFile>(),
    private readonly folders = new Set<string>(),
  ) {}

  static ofBaseImage(): FileTree {
    return new FileTree(new Map(), new Set(STANDARD_FOLDERS.split(' ')));
  }

  clone(): FileTree {
    return new FileTree(new Map(this.files), new Set(this.folders));
  }

  isFolder(path: string): boolean {
    return this.folders.has(path);
  }

  addFolder(path: string): void {
    for (let folder = path; !this.folders.has(folder); folder = posix.dirname(folder)) this.folders.add(folder);
  }

  write(path: string, file: TreeFile): void {
    this.files.set(path, file);
    this.addFolder(posix.dirname(path));
  }

  remove(path: string): void {
    for (const [each] of this.filesAt(path)) this.files.delete(each);
    this.folders.delete(path);
  }

  /** The files and folders that an absolute path or glob names. */
  match(glob: string): string[] {
    if (this.files.has(glob) || this.folders.has(glob)) return [glob];
    if (!/[*?[]/.test(glob)) return [];
    const pattern = globToRegExp(glob);
    return [...this.files.keys(), ...this.folders].filter((path) => path !== '/' && pattern.test(path));
  }

  /** The file at a path, or every file below the folder at that path. */
  filesAt(path: string): [string, TreeFile][] {
    const file = this.files.get(path);
    if (file) return [[path, file]];
    const prefix = posix.join(path, '/');
    return [...this.files].filter(([each]) => each.startsWith(prefix));
  }

  /** Copies a file or a folder of `source` so that it lies at `to`. */
  copy(source: FileTree, from: string, to: string, change: (file: TreeFile) => TreeFile): void {
    if (source.isFolder(from)) this.addFolder(to);
    for (const [path, file] of source.filesAt(from))
      this.write(posix.join(to, posix.relative(from, path)), change(file));
  }
}
