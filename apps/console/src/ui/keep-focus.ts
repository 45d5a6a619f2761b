const FOCUSABLE = 'a[href], button, input, select, dialog, [tabindex]';

/**
 * When the focused element is removed, such as a Start button after its click, a browser sends the keyboard back to the
 * top of the page. This gives the focus to the element's nearest focusable ancestor instead.
 */
export function keepFocusNearRemovedElements(): void {
  let focusPath: HTMLElement[] = [];
  addEventListener('focusin', (event) => {
    focusPath = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  new MutationObserver((records) => {
    if (document.activeElement !== document.body) return;
    const removed = new Set(records.flatMap(({ removedNodes }) => [...removedNodes]));
    if (!focusPath.some((element) => removed.has(element))) return;
    const nearest = focusPath.find((element) => element.isConnected && element.matches(FOCUSABLE));
    (nearest ?? document.querySelector('main'))?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
