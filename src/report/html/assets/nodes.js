// Reads out the nodes of a pool's picture, which figures.cc drew.

/** @param {HTMLElement} picture */
function readNodes(picture) {
  const nodes = all(picture, 'i');
  readValues(picture, {
    count: nodes.length,
    indexAt: event => nodes.findIndex(node => node === event.target),
    show: index => {
      picture.querySelector('.chosen')?.classList.remove('chosen');
      if (index < 0) return 'Point at a node, or use the arrow keys.';
      nodes[index].classList.add('chosen');
      return `Node ${index + 1} of ${grouped(nodes.length)}: ${nodes[index].title}`;
    },
  });
}
