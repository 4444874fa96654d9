// Opens a row of the containers' table to what `details_of` in details.cc wrote.

/** How many containers each data element holds. details.cc has the same number. */
const DETAILS_BATCH = 200;

class ContainerRows {
  /**
   * @param {HTMLElement} root
   * @param {LiveTable} table
   */
  constructor(root, table) {
    this.table = table;
    this.batches = all(root, 'script.details');
    /** @type {Map<number, HTMLElement>} By id. They stay open through sorting and filtering. */
    this.opened = new Map();
    table.afterDrawing = () => this.place();

    table.body.addEventListener('click', event => {
      const opener = hit(event, 'tr')?.querySelector(':scope > th > .opener');
      const isSelecting = !hit(event, '.opener') && !getSelection()?.isCollapsed;
      if (opener instanceof HTMLElement && !isSelecting) this.toggle(Number(opener.dataset.id));
    });
    for (const link of all(document, '[data-opens]')) {
      link.addEventListener('click', event => {
        event.preventDefault();
        this.goTo(Number(link.dataset.opens));
      });
    }
  }

  /** @param {number} id */
  async toggle(id) {
    const open = this.opened.get(id);
    if (open) {
      open.remove();
      this.opened.delete(id);
      return this.place();
    }
    const cell = make('td', {colSpan: this.table.headers.length});
    this.opened.set(id, make('tr', {className: 'detail'}, cell));
    const batch =
        /** @type {string[]} */ (await unpack(this.batches[Math.floor(id / DETAILS_BATCH)]));
    cell.innerHTML = batch[id % DETAILS_BATCH];
    this.place();
    drawCharts(cell);
  }

  place() {
    for (const opener of all(this.table.body, '.opener')) {
      const detail = this.opened.get(Number(opener.dataset.id));
      opener.setAttribute('aria-expanded', String(detail !== undefined));
      if (detail && !detail.isConnected) opener.closest('tr')?.after(detail);
    }
  }

  /** @param {number} id */
  async goTo(id) {
    this.table.reveal(id);
    if (!this.opened.has(id)) await this.toggle(id);
    const [opener] = all(this.table.body, `.opener[data-id="${id}"]`);
    opener.focus({preventScroll: true});
    opener.closest('tr')?.scrollIntoView();
  }
}
