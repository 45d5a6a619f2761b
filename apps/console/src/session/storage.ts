type Area = 'localStorage' | 'sessionStorage';

// A browser that blocks site data throws at the first touch. The page then works, and remembers nothing.

export function recall(area: Area, key: string): string | undefined {
  try {
    return window[area].getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(area: Area, key: string, value: string | undefined): void {
  try {
    if (value === undefined) window[area].removeItem(key);
    else window[area].setItem(key, value);
  } catch {
    return;
  }
}
