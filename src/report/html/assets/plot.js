// What charts share: the axes, and reading values by mouse, by touch and by keyboard.

const PLOT = {
  left: 50,
  top: 16,
  bottom: 176,
  height: 200,
  labelWidth: 132,
  labelHeight: 14
};

/**
 * @param {string} tag
 * @param {Record<string, string|number>} attributes
 */
function shape(tag, attributes, text = '') {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/**
 * @typedef {object} Values
 * @property {number} count
 * @property {(event: PointerEvent) => number} indexAt Negative if there is none.
 * @property {(index: number) => string} show Marks it and gives its words. -1 is for none.
 */

/**
 * Makes the picture a slider over its values, and puts their words under it.
 * @param {HTMLElement|SVGElement} picture
 * @param {Values} values
 */
function readValues(picture, {count, indexAt, show}) {
  const readout = make('p', {className: 'readout dim'});
  picture.after(readout);
  picture.setAttribute('tabindex', '0');
  picture.setAttribute('role', 'slider');
  picture.setAttribute('aria-valuemax', String(count - 1));
  let current = -1;
  /** @param {number} index */
  const go = index => {
    current = index;
    readout.textContent = show(index);
    picture.setAttribute('aria-valuenow', String(Math.max(index, 0)));
    picture.setAttribute('aria-valuetext', readout.textContent);
  };
  const target = /** @type {HTMLElement} */ (picture);
  target.onpointerdown = target.onpointermove = event => go(indexAt(event));
  // A finger leaves as soon as it is lifted.
  target.onpointerleave = event => event.pointerType === 'mouse' && go(-1);
  target.addEventListener('blur', () => go(-1));
  target.onkeydown = event => {
    const leap = Math.ceil(count / 10);
    const from = current < 0 ? count : current;
    const next = {
      ArrowLeft: from - 1,
      ArrowRight: current + 1,
      PageDown: from - leap,
      PageUp: current + leap,
      Home: 0,
      End: count,
    }[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    go(Math.min(Math.max(next, 0), count - 1));
  };
  go(-1);
}

/** @param {number} time In Unix seconds. */
function timeText(time) {
  return new Date(time * 1000).toISOString().slice(0, 16).replace('T', ' ');
}

class Plot {
  /**
   * @param {'cpu'|'memory'} resource
   * @param {number} from In Unix seconds, as is `to`.
   * @param {number} to
   * @param {number} highest
   */
  constructor(resource, from, to, highest) {
    this.resource = resource;
    this.from = from;
    this.to = to;
    this.top = highest * 1.06;
    this.width = this.right = 0;
    this.svg = shape('svg', {});
    this.cursor = shape('path', {class: 'cursor'});
  }

  /**
   * @param {HTMLElement} figure
   * @param {string} description
   * @param {number[]} times Where each value starts.
   * @param {(index: number) => string} wordsFor -1 is for none.
   */
  mount(figure, description, times, wordsFor) {
    this.svg.setAttribute('aria-label', description);
    figure.append(this.svg);
    readValues(this.svg, {
      count: times.length,
      indexAt: event => {
        const x = event.clientX - this.svg.getBoundingClientRect().left;
        return Math.max(times.filter(time => this.x(time) <= x).length - 1, 0);
      },
      show: index => {
        const x = index < 0 ? 0 : this.x(Math.max(times[index], this.from));
        this.cursor.setAttribute('d', index < 0 ? '' : `M${x} ${PLOT.top}V${PLOT.bottom}`);
        return wordsFor(index);
      },
    });
    const fit = () => {
      const width = this.svg.nextElementSibling?.clientWidth;
      if (!width || width === this.width) return;
      this.width = width;
      this.draw();
      this.svg.append(this.cursor);
    };
    fit();
    // A frame later, since drawing changes the size that is observed.
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(figure);
  }

  draw() {}

  /** @param {number} time */
  x(time) {
    return PLOT.left + (time - this.from) / (this.to - this.from) * (this.right - PLOT.left);
  }

  /** @param {number} value */
  y(value) {
    return PLOT.bottom - Math.min(value / this.top, 1) * (PLOT.bottom - PLOT.top);
  }

  /**
   * Starts a new drawing.
   * @param {number} margin On the right.
   * @param {number} keyHeight Under the plot.
   */
  drawAxes(margin = 6, keyHeight = 0) {
    this.right = this.width - margin;
    this.svg.setAttribute('viewBox', `0 0 ${this.width} ${PLOT.height + keyHeight}`);
    this.svg.replaceChildren();
    for (const value of amountTicks(this.resource, this.top)) {
      const y = this.y(value);
      this.svg.append(
          shape('path', {class: 'grid', d: `M${PLOT.left} ${y}H${this.right}`}),
          shape(
              'text', {class: 'tick end', x: PLOT.left - 6, y: y + 4},
              amountText(this.resource, value)));
    }
    const most = Math.max(2, (this.right - PLOT.left) / 64);
    for (const [time, label] of timeTicks(this.from, this.to, most)) {
      const x = this.x(time);
      this.svg.append(shape('path', {class: 'grid', d: `M${x} ${PLOT.bottom}v5`}));
      if (x > this.width - 20) continue;
      this.svg.append(shape('text', {class: 'tick middle', x, y: PLOT.bottom + 18}, label));
    }
  }
}
