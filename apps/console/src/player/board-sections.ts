import type { TemplateView } from '@kimo/contracts';

export interface BoardFilter {
  readonly search: string;
  /** Undefined for all categories. */
  readonly category: string | undefined;
}

export interface BoardSection {
  /** Undefined for the section of the challenges that have an instance. */
  readonly category: string | undefined;
  readonly templates: readonly TemplateView[];
}

const NO_CATEGORY = 'other';

const categoryOf = ({ category }: TemplateView): string => category?.trim().toLowerCase() || NO_CATEGORY;

export function listCategories(templates: readonly TemplateView[]): string[] {
  return [...new Set(templates.map(categoryOf))].sort(
    (a, b) => Number(a === NO_CATEGORY) - Number(b === NO_CATEGORY) || a.localeCompare(b),
  );
}

export function matchesFilter(template: TemplateView, filter: BoardFilter): boolean {
  const { name, displayName, category, difficulty } = template;
  const wanted = filter.search.trim().toLowerCase();
  return (
    (filter.category === undefined || filter.category === categoryOf(template)) &&
    [name, displayName, category, difficulty].some((text) => text?.toLowerCase().includes(wanted))
  );
}

/** First the challenges that have an instance, then the others by category. Each section is sorted by points. */
export function boardSections(
  templates: readonly TemplateView[],
  hasInstance: (template: TemplateView) => boolean,
): BoardSection[] {
  const sorted = [...templates].sort(
    (a, b) => (a.points ?? 0) - (b.points ?? 0) || a.displayName.localeCompare(b.displayName),
  );
  const others = sorted.filter((template) => !hasInstance(template));
  return [
    { category: undefined, templates: sorted.filter(hasInstance) },
    ...listCategories(others).map((category) => ({
      category,
      templates: others.filter((template) => categoryOf(template) === category),
    })),
  ];
}
