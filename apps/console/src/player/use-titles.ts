import { useState } from 'react';
import type { TemplateView } from '@kimo/contracts';
import type { TitleOf } from './instance-selectors';

/** Remembers the titles of challenges that have closed since the page was loaded, because notices still name them. */
export function useTitles(openTemplates: readonly TemplateView[]): TitleOf {
  const [titles, setTitles] = useState<ReadonlyMap<string, string>>(new Map());
  if (openTemplates.some(({ name, displayName }) => titles.get(name) !== displayName))
    setTitles(new Map([...titles, ...openTemplates.map(({ name, displayName }) => [name, displayName] as const)]));
  return ({ template }) => titles.get(template) ?? 'A challenge that has closed';
}
