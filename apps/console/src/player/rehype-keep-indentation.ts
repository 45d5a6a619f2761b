interface HtmlNode {
  readonly type: string;
  readonly tagName?: string;
  value?: string;
  readonly children?: readonly HtmlNode[];
  readonly position?: { readonly start: { readonly line: number } };
}

function indentText({ children = [] }: HtmlNode, sourceLines: readonly string[]): void {
  for (const [index, node] of children.entries()) {
    indentText(node, sourceLines);
    // The line break that follows a <br> has no position of its own.
    const position = node.position ?? children[index - 1]?.position;
    if (node.type !== 'text' || !position) continue;
    // Line numbers start at 1, so this is the index of the line after the text's first.
    let next = position.start.line;
    node.value = node.value?.replaceAll('\n', () => `\n${/^[ \t]*/.exec(sourceLines[next++] ?? '')?.[0]}`);
  }
}

/**
 * A rehype plugin. Markdown drops the indentation of a paragraph's later lines, and many authors paste code with no
 * fence. In a list or a quotation the indentation is syntax, so only top-level paragraphs get it back.
 */
export function rehypeKeepIndentation(): (tree: HtmlNode, source: { toString(): string }) => void {
  return (tree, source) => {
    const sourceLines = source.toString().split('\n');
    for (const block of tree.children ?? []) if (block.tagName === 'p') indentText(block, sourceLines);
  };
}
