const DAYS_IN_YEAR = 365.25;

const padTwoDigits = (value: number): string => String(value).padStart(2, '0');

/** 4:05, 1:04:05, 2d 3h, 4 months or 72 years. */
export function formatCountdown(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1_000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3_600)];
  const days = Math.floor(hours / 24);
  if (days >= 2 * DAYS_IN_YEAR) return formatCount(Math.floor(days / DAYS_IN_YEAR), 'year');
  if (days >= 100) return formatCount(Math.floor((12 * days) / DAYS_IN_YEAR), 'month');
  if (days >= 2) return `${days}d ${hours % 24}h`;
  return `${hours > 0 ? `${hours}:${padTwoDigits(minutes % 60)}` : minutes}:${padTwoDigits(seconds % 60)}`;
}

export function formatElapsed(ms: number): string {
  if (ms < 1_000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${Number((ms / 1_000).toFixed(1))} s` : `${Number((ms / 60_000).toFixed(1))} min`;
}

/** How long ago something happened, in its largest whole unit. */
export function formatAge(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 120) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / (24 * 60))} days ago`;
}

export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}

const DAY = { month: 'short', day: 'numeric' } as const;
const MINUTE = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const FORMATS = {
  time: new Intl.DateTimeFormat(undefined, MINUTE),
  day: new Intl.DateTimeFormat(undefined, { ...DAY, ...MINUTE }),
  exact: new Intl.DateTimeFormat(undefined, { ...DAY, ...MINUTE, second: '2-digit' }),
};

const WITH_YEAR = new Intl.DateTimeFormat(undefined, { year: 'numeric', ...DAY, ...MINUTE });

/** Formats in the browser's locale and time zone. A date in another year shows its year. */
export function formatDateTime(time: string | number, format: keyof typeof FORMATS = 'exact'): string {
  const date = new Date(time);
  const needsYear = format !== 'time' && date.getFullYear() !== new Date().getFullYear();
  return (needsYear ? WITH_YEAR : FORMATS[format]).format(date);
}
