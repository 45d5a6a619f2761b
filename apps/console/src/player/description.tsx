import type { ReactNode } from 'react';
import Markdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { rehypeKeepIndentation } from './rehype-keep-indentation';

function ExternalLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  // The library empties a URL with an unsafe scheme, such as javascript:.
  if (!href) return children;
  return (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: ExternalLink,
  // The page may load nothing from other hosts, so an image becomes a link.
  img: ({ src, alt }) => <ExternalLink href={src}>{alt || src}</ExternalLink>,
  h1: 'h4',
  h2: 'h4',
  h3: 'h4',
};
const REMARK_PLUGINS = [remarkGfm];
const REHYPE_PLUGINS = [rehypeKeepIndentation];

/** Renders an author's Markdown. HTML in it stays text. */
export function Description({ markdown }: { markdown: string }): ReactNode {
  return (
    <div className="description">
      <Markdown remarkPlugins={REMARK_PLUGINS} rehypePlugins={REHYPE_PLUGINS} components={COMPONENTS}>
        {markdown}
      </Markdown>
    </div>
  );
}
