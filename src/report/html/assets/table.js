// Sorts, searches, filters and pages the tables that `LiveTable` in tables.cc wrote.

/**
 * @typedef {number|string|null} SortKey
 * @typedef {[string, SortKey[], string[][]]} RowData Markup, a key a column, and tags a filter.
 * @typedef {{noun: string, pageSize: number, filters: string[], rows: RowData[]}} TableData
 */

const byName = new Intl.Collator('en', {numeric: true}).compare;

class LiveTable {
  /**
   * @param {HTMLElement} root
   * @param {TableData} data
   */
  constructor(root, data) {
    this.root = root;
    this.data = data;
    this.body = all(root, 'tbody')[0];
    this.headers = all(root, 'thead th');
    this.sorted = this.matching = data.rows;
    this.first = 0;
    /** @type {Map<RowData, string>} What the search looks in, made when it is first needed. */
    this.texts = new Map();
    this.afterDrawing = () => {};

    this.search = make(
        'input',
        {type: 'search', placeholder: `Search ${data.noun}s`, oninput: () => this.filter()});
    this.search.setAttribute('aria-label', this.search.placeholder);
    this.selects = data.filters.map((_, index) => this.selectFor(index));
    this.status = make('span', {className: 'dim'});
    this.status.setAttribute('role', 'status');
    this.back = make('button', {onclick: () => this.turn(-1)}, 'Previous');
    this.forward = make('button', {onclick: () => this.turn(1)}, 'Next');
    this.addControls();
  }

  /** @param {number} filter */
  selectFor(filter) {
    const values = [...new Set(this.data.rows.flatMap(row => row[2][filter]))].sort(byName);
    const options = ['', ...values].map(value => make('option', {value}, value || 'All'));
    return make(
        'select', {name: this.data.filters[filter].toLowerCase(), onchange: () => this.filter()},
        ...options);
  }

  addControls() {
    this.headers.forEach((header, column) => {
      if (!header.textContent) return;
      header.replaceChildren(
          make('button', {onclick: () => this.sort(column)}, header.textContent));
    });
    const isPaged = this.data.rows.length > this.data.pageSize;
    if (!isPaged && this.selects.length === 0) return;
    const labels = this.selects.flatMap(
        (select, index) =>
            select.length > 1 ? [make('label', {}, this.data.filters[index], select)] : []);
    this.root.prepend(make('div', {className: 'tools'}, this.search, ...labels));
    this.root.querySelector('.cut')?.remove();
    this.root.append(make(
        'div', {className: 'pager'}, this.status, ...isPaged ? [this.back, this.forward] : []));
    this.report();
  }

  /**
   * Up, then down, then as it was. What is unknown comes last both ways.
   * @param {number} column
   */
  sort(column) {
    const now = this.headers[column].getAttribute('aria-sort');
    const sign = now === null ? 1 : now === 'ascending' ? -1 : 0;
    for (const header of this.headers) header.removeAttribute('aria-sort');
    this.sorted = [...this.data.rows];
    if (sign !== 0) {
      this.headers[column].setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
      this.sorted.sort((one, other) => {
        const a = one[1][column];
        const b = other[1][column];
        if (a === null || b === null) return Number(a === null) - Number(b === null);
        return sign *
            (typeof a === 'number' && typeof b === 'number' ? a - b : byName(String(a), String(b)));
      });
    }
    this.filter();
  }

  /** @param {RowData} row */
  textOf(row) {
    const text = this.texts.get(row) ?? [
      ...row[1].filter(key => typeof key === 'string'), ...row[2].flat()
    ].join(' ').toLowerCase();
    this.texts.set(row, text);
    return text;
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(word => word);
    const chosen = this.selects.map(select => select.value);
    this.matching = this.sorted.filter(
        row => chosen.every((value, index) => !value || row[2][index].includes(value)) &&
            words.every(word => this.textOf(row).includes(word)));
    this.first = 0;
    this.draw();
  }

  /** @param {number} pages */
  turn(pages) {
    const first = this.first + pages * this.data.pageSize;
    if (first < 0 || first >= this.matching.length) return;
    this.first = first;
    this.draw();
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  /**
   * Turns to a row, and drops the search and the filters if they hide it.
   * @param {number} index Its place in the order that the rows came in.
   */
  reveal(index) {
    const row = this.data.rows[index];
    if (!this.matching.includes(row)) {
      for (const control of [this.search, ...this.selects]) control.value = '';
      this.filter();
    }
    const place = this.matching.indexOf(row);
    this.first = place - place % this.data.pageSize;
    this.draw();
  }

  draw(everyRow = false) {
    const rows =
        everyRow ? this.matching : this.matching.slice(this.first, this.first + this.data.pageSize);
    this.body.innerHTML = rows.map(row => row[0]).join('');
    this.report(everyRow);
    this.afterDrawing();
  }

  report(everyRow = false) {
    const {noun, pageSize, rows} = this.data;
    const count = this.matching.length;
    const last = Math.min(this.first + pageSize, count);
    /** @param {number} number */
    const text = number => number.toLocaleString('en');
    const whole = `${text(rows.length)} ${noun}${rows.length === 1 ? '' : 's'}`;
    const range = count > pageSize && !everyRow ? `${text(this.first + 1)}–${text(last)} of ` : '';
    this.status.textContent =
        range + (count === rows.length ? whole : `${text(count)} matching, among ${whole}`);
    // A button that is disabled outright would drop the keyboard's place.
    this.back.setAttribute('aria-disabled', String(this.first === 0));
    this.forward.setAttribute('aria-disabled', String(last === count));
  }
}
