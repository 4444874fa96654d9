// The table of containers: its filters, and the rows that open to what details.cc wrote.

/**
 * Where the rows come from: the page itself, or the service.
 * @typedef {object} Source
 * @property {() => Promise<View>} view Of what the address asks for.
 * @property {(id: string) => Promise<string>} detail Markup.
 * @property {() => Slice|undefined} forPrint Makes every chapter whole, and gives all the rows that
 * match.
 *
 * @typedef {object} View
 * @property {Slice} slice
 * @property {FilterData[]} filters
 * @property {() => void} apply Brings the rest of the page in line.
 */

class ContainerTable extends LiveTable {
  /**
   * @param {HTMLElement} root
   * @param {TableData} data
   * @param {() => unknown} onChange
   */
  constructor(root, data, onChange) {
    super(root, data, '', onChange);
    /** @type {Map<string, {markup: string, row: HTMLElement}>} By id. */
    this.details = new Map();
    this.selects = data.filters.map(({label}) => {
      const name = label.toLowerCase();
      const select = make('select', {name});
      select.onchange = () => this.narrow({[name]: select.value});
      this.tools.append(make('label', {}, label, select));
      return select;
    });
    this.body.addEventListener('click', event => {
      const opener = hit(event, 'tr')?.querySelector(':scope > th > .opener');
      const isSelecting = !hit(event, '.opener') && !getSelection()?.isCollapsed;
      if (opener instanceof HTMLElement && !isSelecting) this.toggle(opener.dataset.id ?? '');
    });
  }

  /** They stay open through sorting and filtering. */
  openIds() {
    return address.parameters().getAll('open');
  }

  /** @param {string} id */
  toggle(id) {
    const others = this.openIds().filter(one => one !== id);
    if (others.length === this.openIds().length) return this.open(id);
    address.set(
        {open: others, page: others.length > 0 || this.page() > 1 ? String(this.page()) : ''});
    return this.onChange();
  }

  /**
   * The address then names no page, so its link finds the row wherever that has moved.
   * @param {string} id
   */
  open(id) {
    address.set({open: [...this.openIds().filter(one => one !== id), id], page: ''});
    return this.onChange();
  }

  /** @param {string} id */
  scrollTo(id) {
    const opener = all(this.body, '.opener').find(one => one.dataset.id === id);
    opener?.focus({preventScroll: true});
    opener?.closest('tr')?.scrollIntoView();
  }

  /** @param {FilterData[]} filters */
  offer(filters) {
    filters.forEach(({values, hint}, index) => {
      const select = this.selects[index];
      const chosen = address.get(select.name);
      // A link may name what is no longer there.
      const names = [...new Set(['', ...values, chosen])].sort(byName);
      const options = names.map(value => make('option', {value}, value || 'All'));
      if (hint) options.push(make('option', {disabled: true}, hint));
      const isSame = options.length === select.length &&
          options.every((option, at) => option.value === select.options[at].value);
      if (!isSame) select.replaceChildren(...options);
      select.value = chosen;
      select.parentElement?.toggleAttribute('hidden', options.length === 1);
    });
  }

  /** @param {Map<string, string>} markups Of the open rows, by id. */
  setDetails(markups) {
    for (const [id, {markup, row}] of this.details) {
      if (markups.get(id) === markup) continue;
      row.remove();
      this.details.delete(id);
    }
    for (const [id, markup] of markups) {
      if (this.details.has(id)) continue;
      const row =
          styled('tr', 'detail', make('td', {colSpan: this.headers.length, innerHTML: markup}));
      row.dataset.detail = id;
      this.details.set(id, {markup, row});
    }
  }

  /** @param {Slice} slice */
  draw(slice) {
    super.draw(slice);
    for (const opener of all(this.body, '.opener')) {
      const row = this.details.get(opener.dataset.id ?? '')?.row;
      opener.setAttribute('aria-expanded', String(row !== undefined));
      if (!row || row.isConnected) continue;
      opener.closest('tr')?.after(row);
      drawFigures(row);
    }
  }
}
