// Brings the page to life. Without it, the page still reads.

/** @param {ParentNode} parent */
function drawFigures(parent) {
  for (const figure of all(parent, '[data-chart]:not(.drawn)')) new UsageChart(figure);
  for (const figure of all(parent, '[data-trail]:not(.drawn)')) new TrailChart(figure);
  for (const figure of all(parent, '.chart')) figure.classList.add('drawn');
  for (const picture of all(parent, '.nodes')) readNodes(picture);
}

class Page {
  constructor() {
    /** @type {SectionTable[]} */
    this.tables = [];
    /** @type {ContainerTable|undefined} */
    this.containers = undefined;
    /** @type {Source|undefined} */
    this.source = undefined;
    this.service = IS_SERVED ? new ServedSource(this) : undefined;
    this.turn = 0;
  }

  async start() {
    const [main] = all(document, 'main');
    /** @param {HTMLElement} root */
    const dataOf = async root =>
        /** @type {TableData} */ (await unpack(all(root, 'script.rows')[0]));
    this.adopt(main, await Promise.all(all(main, 'section > .table').map(dataOf)));
    const [root] = all(main, '.containers > .table');
    if (root) this.containers = new ContainerTable(root, await dataOf(root), () => this.show());
    this.source =
        this.service ?? (this.containers && new SavedSource(this.containers, this.tables));
    await this.show();
    // After a reload, the browser has gone back to the reader's place itself.
    if (scrollY === 0) {
      tellHeaderHeight();
      goToChapter(address.chapter());
      if (!address.chapter()) this.containers?.scrollTo(address.get('open'));
    }
    addEventListener('popstate', () => this.show(change => change()));
    this.printEverything();
  }

  /**
   * Brings new markup to life.
   * @param {HTMLElement} parent
   * @param {TableData[]} data Of its tables.
   */
  adopt(parent, data) {
    drawFigures(parent);
    /** @type {string[]} */
    const names = [];
    const tables =
        all(parent, 'section > .table')
            .map((root, at) => new SectionTable(root, data[at], nameOfTable(root, names)));
    for (const table of tables) table.show();
    this.tables = [...this.tables.filter(table => table.root.isConnected), ...tables];
  }

  /**
   * Shows what the address asks for.
   * @param {(change: () => void) => void} place
   */
  show(place = keepingPlace) {
    const turn = ++this.turn;
    const {source, containers} = this;
    return whileBusy(async () => {
             const view = await source?.view();
             /** @type {Map<string, string>} */
             const details = new Map();
             for (const [, , [id]] of view?.slice.rows ?? []) {
               if (source && containers?.openIds().includes(id))
                 details.set(id, await source.detail(id));
             }
             if (turn !== this.turn) return;
             place(() => {
               view?.apply();
               for (const table of this.tables) table.show();
               if (!view || !containers) return;
               containers.offer(view.filters);
               containers.setDetails(details);
               containers.draw(view.slice);
               showStrip(containers);
             });
             this.service?.loadChapters();
           })
        .catch(error => this.service ? this.service.fail(error) : Promise.reject(error));
  }

  printEverything() {
    /** @type {Slice|undefined} */
    let onScreen;
    addEventListener('beforeprint', () => {
      onScreen ??= this.containers?.slice;
      const whole = this.source?.forPrint();
      if (whole) this.containers?.draw(whole);
      for (const details of all(document, 'details')) details.setAttribute('open', '');
      for (const table of this.tables) table.show(true);
    });
    addEventListener('afterprint', () => {
      if (onScreen) this.containers?.draw(onScreen);
      onScreen = undefined;
      for (const table of this.tables) table.show();
    });
  }

  /** @param {MouseEvent} event */
  async click(event) {
    const button = hit(event, '.copy');
    if (button) copyCode(button);
    const link = hit(event, 'a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const id = link.dataset.opens;
    if (id === undefined) {
      address.set({}, {chapter: link.getAttribute('href')?.slice(1)});
      return goToChapter(address.chapter());
    }
    await whileBusy(async () => {
      await this.containers?.open(id);
      this.containers?.scrollTo(id);
    });
  }
}

/** The header grows with its strip, and what scrolls or sticks under it must know. */
function tellHeaderHeight() {
  document.documentElement.style.setProperty(
      '--header', `${all(document, 'header')[0].clientHeight}px`);
}

/** Marks the link of the chapter that is being read. */
function followReader() {
  const links = all(document, 'nav a');
  const mark = () => {
    const passed = links.filter(link => {
      const [chapter] = all(document, link.getAttribute('href') ?? '');
      return chapter.getBoundingClientRect().top < innerHeight / 3;
    });
    const current = scrollY > 0 ? passed.at(-1) : links[0];
    for (const link of links) link.setAttribute('aria-current', String(link === current));
  };
  addEventListener('scroll', mark, {passive: true});
  mark();
}

whileBusy(async () => {
  const page = new Page();
  document.documentElement.classList.add('scripted');
  document.addEventListener('click', event => page.click(event));
  new ResizeObserver(tellHeaderHeight).observe(all(document, 'header')[0]);
  followReader();
  await page.start();
  document.documentElement.classList.add('ready');
});
