// Sorts, searches and pages the tables that `LiveTable` in tables.cc wrote.

/**
 * @typedef {number|string|null} SortKey
 * @typedef {[string, SortKey[], any]} RowData Markup, a key a column, and what it is about.
 * @typedef {{label: string, values: string[], hint: string}} FilterData
 * @typedef {object} Slice Some rows, and where they stand among the rest.
 * @property {RowData[]} rows
 * @property {number} first
 * @property {number} matching
 * @property {number} all
 * @typedef {Slice & {noun: string, pageSize: number, filters: FilterData[]}} TableData
 */

/** tables.cc has the same number. */
const FEWEST_SORTED = 3;

const byName = new Intl.Collator('en', {numeric: true}).compare;

/** @param {string} text */
function wordsOf(text) {
  return text.toLowerCase().split(/\s+/).filter(word => word);
}

/** @param {RowData} row */
function textOf(row) {
  return row[1].filter(key => typeof key === 'string').join(' ');
}

class LiveTable {
  /**
   * @param {HTMLElement} root
   * @param {TableData} data
   * @param {string} prefix Of its names in the address.
   * @param {() => unknown} onChange Called when it has changed the address.
   */
  constructor(root, data, prefix, onChange) {
    this.root = root;
    this.data = data;
    this.prefix = prefix;
    this.onChange = onChange;
    this.body = all(root, 'tbody')[0];
    this.headers = all(root, 'thead th');
    this.columns = this.headers.map(header => wordsOf(header.textContent ?? '').join('-'));
    /** @type {Slice} */
    this.slice = data;
    this.markup = '';
    this.sorted = {by: '', rows: data.rows};

    this.search = make('input', {type: 'search', placeholder: `Search ${data.noun}s`});
    this.search.setAttribute('aria-label', this.search.placeholder);
    // Back undoes a search as a whole.
    this.search.oninput = () => this.narrow({search: this.search.value}, this.get('search') !== '');
    this.tools = styled('div', 'tools', this.search);
    this.status = styled('span', 'dim');
    this.status.setAttribute('role', 'status');
    this.back = make('button', {onclick: () => this.turn(-1)}, 'Previous');
    this.forward = make('button', {onclick: () => this.turn(1)}, 'Next');
    this.addControls();
  }

  addControls() {
    this.headers.forEach((header, column) => {
      if (!header.textContent || (this.data.all < FEWEST_SORTED && this.prefix)) return;
      header.replaceChildren(
          make('button', {onclick: () => this.sortBy(this.columns[column])}, header.textContent));
    });
    if (this.data.all <= this.data.pageSize && this.data.filters.length === 0) return;
    this.root.querySelector('.cut')?.remove();
    this.root.prepend(this.tools);
    this.root.append(styled('div', 'pager', this.status, this.back, this.forward));
  }

  /** @param {string} name */
  get(name) {
    return address.get(this.prefix + name);
  }

  /** @param {Record<string, string>} changes */
  set(changes, replace = false) {
    const named = Object.entries(changes).map(([name, value]) => [this.prefix + name, value]);
    address.set(Object.fromEntries(named), {replace});
    return this.onChange();
  }

  /**
   * The same, and back to the first page. With no page, it would be that of an open row.
   * @param {Record<string, string>} changes
   */
  narrow(changes, replace = false) {
    return this.set({...changes, page: this.get('open') ? '1' : ''}, replace);
  }

  /**
   * Up, then down, then as it was.
   * @param {string} column
   */
  sortBy(column) {
    const now = this.get('sort');
    this.narrow({sort: now === column ? `-${column}` : now === `-${column}` ? '' : column});
  }

  page() {
    return this.slice.first / this.data.pageSize + 1;
  }

  /** @param {number} pages */
  async turn(pages) {
    const first = this.slice.first + pages * this.data.pageSize;
    if (first < 0 || first >= this.slice.matching) return;
    await this.set({page: String(this.page() + pages)});
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  /** Its own rows, in the address's order. What is unknown comes last both ways. */
  inOrder() {
    const by = this.get('sort');
    if (by === this.sorted.by) return this.sorted.rows;
    const column = by ? this.columns.indexOf(by.replace(/^-/, '')) : -1;
    const sign = by.startsWith('-') ? -1 : 1;
    this.sorted = {by, rows: [...this.data.rows]};
    if (column < 0) return this.sorted.rows;
    return this.sorted.rows.sort((one, other) => {
      const a = one[1][column];
      const b = other[1][column];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign *
          (typeof a === 'number' && typeof b === 'number' ? a - b : byName(String(a), String(b)));
    });
  }

  /**
   * The page that the address names, or else the one that holds the row at `index`.
   * @param {RowData[]} rows
   * @returns {Slice}
   */
  pageOf(rows, index = 0) {
    const {pageSize, all} = this.data;
    const asked =
        /^-?\d+$/.test(this.get('page')) ? (Number(this.get('page')) - 1) * pageSize : index;
    const last = Math.max(Math.min(asked, rows.length - 1), 0);
    const first = last - last % pageSize;
    return {rows: rows.slice(first, first + pageSize), first, matching: rows.length, all};
  }

  /**
   * @param {RowData[]} rows
   * @returns {Slice}
   */
  whole(rows) {
    return {rows, first: 0, matching: rows.length, all: this.data.all};
  }

  /** @param {Slice} slice */
  draw(slice) {
    this.slice = slice;
    const markup = slice.rows.map(row => row[0]).join('');
    if (markup !== this.markup || !markup) this.body.innerHTML = this.markup = markup;
    const sort = this.get('sort');
    this.headers.forEach((header, index) => {
      const order = {[this.columns[index]]: 'ascending', [`-${this.columns[index]}`]: 'descending'};
      header.removeAttribute('aria-sort');
      if (sort && Object.hasOwn(order, sort)) header.setAttribute('aria-sort', order[sort]);
    });
    if (this.search.value !== this.get('search')) this.search.value = this.get('search');

    const {rows, first, matching, all} = slice;
    const last = first + rows.length;
    const whole = counted(all, this.data.noun);
    const range = rows.length < matching ? `${grouped(first + 1)}–${grouped(last)} of ` : '';
    this.status.textContent =
        range + (matching === all ? whole : `${grouped(matching)} matching, among ${whole}`);
    this.back.hidden = this.forward.hidden = range === '';
    // A button that is disabled outright would drop the keyboard's place.
    this.back.setAttribute('aria-disabled', String(first === 0));
    this.forward.setAttribute('aria-disabled', String(last === matching));
  }
}

/** Any table but that of the containers. It has all its rows. */
class SectionTable extends LiveTable {
  /**
   * @param {HTMLElement} root
   * @param {TableData} data
   * @param {string} name
   */
  constructor(root, data, name) {
    super(root, data, `${name}.`, () => this.show());
    /** @type {(subject: Subject) => boolean} Set by a saved page's filter. */
    this.covers = () => true;
  }

  hasSubjects() {
    return Boolean(this.data.rows[0]?.[2]);
  }

  show(everyRow = false) {
    const words = wordsOf(this.get('search'));
    const rows = this.inOrder().filter(
        row => (!row[2] || this.covers(row[2])) &&
            words.every(word => textOf(row).toLowerCase().includes(word)));
    this.draw(everyRow ? this.whole(rows) : this.pageOf(rows));
  }
}

/**
 * Names a table in the address by its heading, less the counts, which change.
 * @param {HTMLElement} root
 * @param {string[]} taken
 */
function nameOfTable(root, taken) {
  const heading = root.closest('section')?.querySelector('h2, h3')?.textContent ?? '';
  const words = heading.toLowerCase().replace(/: \d.*| [(·].*/, '').match(/[a-z0-9]+/g) ?? [];
  const name = [root.closest('[id]')?.id, ...words.slice(0, 6)].join('-');
  taken.push(name);
  const count = taken.filter(one => one === name).length;
  return count === 1 ? name : `${name}-${count}`;
}
