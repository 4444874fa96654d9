// The filters, sorts, pages and open rows. The address is the only place that keeps them, so a
// link, a reload and Back all give the same page.

const IS_SERVED = document.querySelector('main[data-served]') !== null;

// The service reads them from the query. A saved page keeps them after the #, since its query may
// be the signature of a download link.
const address = {
  parameters() {
    return new URLSearchParams(IS_SERVED ? location.search : location.hash.replace(/^[^?]*/, ''));
  },

  /** @param {string} name */
  get(name) {
    return this.parameters().getAll(name).at(-1) ?? '';
  },

  chapter() {
    return location.hash.slice(1).split('?')[0];
  },

  /**
   * @param {Record<string, string|string[]>} changes An empty one is taken out.
   * @param {{chapter?: string, replace?: boolean}} how With `replace`, Back skips what was before.
   */
  set(changes, {chapter = '', replace = false} = {}) {
    const parameters = this.parameters();
    for (const [name, values] of Object.entries(changes)) {
      parameters.delete(name);
      for (const value of [values].flat()) {
        if (value) parameters.append(name, value);
      }
    }
    const query = String(parameters).replaceAll('%2F', '/');
    const url = new URL(location.href);
    if (IS_SERVED) url.search = query;
    url.hash = chapter + (IS_SERVED || !query ? '' : `?${query}`);
    if (url.href === location.href) return;
    history[replace ? 'replaceState' : 'pushState'](null, '', url);
  },
};
