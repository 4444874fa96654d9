// Changes the page without moving what the reader is looking at.

const FOCUSABLE = 'a, button, input, select, summary, [tabindex]';

/**
 * A function that finds the element again, or what has taken its place.
 * @param {Element} element
 * @returns {() => Element|undefined}
 */
function follow(element) {
  const scope = element.closest('[data-id], [data-detail], [id]');
  const name = ['data-id', 'data-detail', 'id'].find(one => scope?.hasAttribute(one));
  if (!scope || !name) return () => element.isConnected ? element : undefined;
  const selector = `[${name}="${CSS.escape(scope.getAttribute(name) ?? '')}"]`;
  const index = [...scope.querySelectorAll(element.localName)].indexOf(element);
  return () => {
    if (element.isConnected) return element;
    const [found] = all(document, selector);
    return element === scope ? found : found?.querySelectorAll(element.localName)[index];
  };
}

/** @param {Element} element */
function isInView(element) {
  const {top, bottom} = element.getBoundingClientRect();
  return bottom > all(document, 'header')[0].offsetHeight && top < innerHeight;
}

/** @param {() => void} change */
function keepingPlace(change) {
  const active = document.activeElement?.matches(FOCUSABLE) ? document.activeElement : null;
  const findActive = active && follow(active);
  const marks = scrollY === 0 ? [] : [
    ...active ? [active] : [], ...all(document, '.opener, .detail, main :is(h1, h2, h3)'),
    ...all(document, '.chapter')
  ].filter(isInView).map(one => ({find: follow(one), top: one.getBoundingClientRect().top}));

  change();

  const focused = findActive?.();
  if (focused instanceof HTMLElement || focused instanceof SVGElement) {
    focused.focus({preventScroll: true});
  }
  for (const {find, top} of marks) {
    const now = find();
    if (now?.getClientRects().length) return scrollBy(0, now.getBoundingClientRect().top - top);
  }
}

/** @param {string} id */
function goToChapter(id) {
  const chapter = document.getElementById(id);
  if (!chapter) return;
  chapter.tabIndex = -1;
  chapter.focus({preventScroll: true});
  chapter.scrollIntoView();
}
