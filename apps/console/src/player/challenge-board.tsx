import type { ReactNode } from 'react';
import type { TemplateView } from '@kimo/contracts';
import { useInstances } from '../store/hooks';
import { EmptyState } from '../ui/notice';
import { type BoardFilter, boardSections, matchesFilter } from './board-sections';
import { ChallengeCard } from './challenge-card';
import { findCardInstance, type TitleOf } from './instance-selectors';

interface Props {
  readonly templates: readonly TemplateView[];
  readonly filter: BoardFilter;
  readonly titleOf: TitleOf;
}

/**
 * All cards are siblings, and the filter only hides them. So a card keeps its state, such as a proof of work, when the
 * player searches and when the card moves to another section.
 */
export function ChallengeBoard({ templates, filter, titleOf }: Props): ReactNode {
  const { instances } = useInstances();
  if (templates.length === 0)
    return <EmptyState>No challenge is open now. They appear here as soon as they are.</EmptyState>;
  const isShown = (template: TemplateView): boolean => matchesFilter(template, filter);
  const sections = boardSections(templates, ({ name }) => findCardInstance(name, instances) !== undefined);
  return (
    <>
      {!templates.some(isShown) && <EmptyState>No challenge matches “{filter.search}”.</EmptyState>}
      <div className="board">
        {sections.flatMap(({ category, templates: members }) => [
          <h2 key={`section ${category ?? ''}`} className={category && 'category'} hidden={!members.some(isShown)}>
            {category ?? 'Your instances'} <span className="muted">{members.filter(isShown).length}</span>
          </h2>,
          ...members.map((template) => (
            <ChallengeCard key={template.name} template={template} hidden={!isShown(template)} titleOf={titleOf} />
          )),
        ])}
      </div>
    </>
  );
}
