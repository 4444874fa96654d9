// Brings the page to life. Without it, the page still reads.

/** @param {LiveTable[]} tables */
function printEverything(tables) {
  const paged = tables.filter(table => table.data.rows.length > table.data.pageSize);
  addEventListener('beforeprint', () => {
    for (const details of all(document, 'details')) details.setAttribute('open', '');
    for (const table of paged) table.draw(true);
  });
  addEventListener('afterprint', () => paged.forEach(table => table.draw()));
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

async function start() {
  document.documentElement.classList.add('scripted');
  document.addEventListener('click', event => {
    const button = hit(event, '.copy');
    if (button) copyCode(button);
  });
  followReader();
  drawCharts(document);

  const tables = [];
  for (const root of all(document, '.table')) {
    const data = /** @type {TableData} */ (await unpack(all(root, 'script.rows')[0]));
    const table = new LiveTable(root, data);
    if (root.parentElement?.matches('.containers')) new ContainerRows(root.parentElement, table);
    tables.push(table);
  }
  printEverything(tables);
  document.documentElement.classList.add('ready');
}

start();
