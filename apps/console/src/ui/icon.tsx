import type { ReactNode } from 'react';

const PATHS = {
  start: 'M7 5l12 7-12 7z',
  stop: 'M6 6h12v12H6z',
  extend: 'M12 21a9 9 0 1 1 0-18 9 9 0 0 1 0 18zM12 8v8M8 12h8',
  reset: 'M4 4v5h5M4.5 9A8 8 0 1 1 4 13',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  expand: 'M9 6l6 6-6 6',
  done: 'M5 13l4 4 10-10',
  close: 'M6 6l12 12M18 6L6 18',
  clock: 'M12 21a9 9 0 1 1 0-18 9 9 0 0 1 0 18zM12 7v5l3 2',
  theme: 'M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z',
  signOut: 'M10 4H5v16h5M15 8l4 4-4 4M19 12H9',
} as const;

export function Icon({ name }: { name: keyof typeof PATHS }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden>
      <path d={PATHS[name]} />
    </svg>
  );
}
