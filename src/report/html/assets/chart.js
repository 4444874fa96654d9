// Draws the figures that `figure_of` in figures.cc wrote, as SVG.

/**
 * @typedef {{name: string, peak: number, levels: string}} ChartSeries
 * @typedef {{label: string, value: number, tone: string, dashed: boolean}} ChartLine
 * @typedef {object} ChartData Times but `start` are seconds after it.
 * @property {'cpu'|'memory'} resource
 * @property {number} start
 * @property {number} step
 * @property {ChartSeries[]} series The first is in front.
 * @property {ChartLine[]} lines
 * @property {[number, number][]} runs The gap before each stretch of data, and its length.
 * @property {number[]} marks
 */

const TOP_LEVEL = 255;
const PLOT = {
  left: 50,
  top: 16,
  bottom: 176,
  height: 200,
  labelWidth: 132,
  labelHeight: 14
};
/** A line higher than this many times the peak would flatten the usage, so it is only named. */
const MOST_HEADROOM = 8;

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

class UsageChart {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    /** @type {ChartData} */
    this.data = JSON.parse(figure.dataset.chart ?? '');
    this.levels = this.data.series.map(series => bytesOf(series.levels));
    let end = 0;
    this.runs = this.data.runs.map(([gap, length]) => [end += gap, end += length]);
    this.from = this.runs[0]?.[0] ?? 0;
    // A kill can come after the last sample.
    this.to =
        this.data.marks.reduce((last, mark) => Math.max(last, mark), Math.max(end, this.from + 1));

    const peak = Math.max(...this.data.series.map(series => series.peak), 1e-3);
    this.lines = [...this.data.lines].sort((a, b) => b.value - a.value);
    const inScale = this.lines.filter(line => !line.dashed || line.value <= peak * MOST_HEADROOM);
    this.top = Math.max(peak, ...inScale.map(line => line.value)) * 1.06;
    this.width = this.right = 0;

    this.svg = shape('svg', {role: 'img', 'aria-label': this.description(peak)});
    this.readout = make('p', {className: 'readout dim'});
    figure.append(this.svg, this.readout);
    this.svg.addEventListener('pointermove', event => this.point(event));
    this.svg.addEventListener('pointerleave', () => this.rest(peak));
    this.rest(peak);
    this.draw();
    // A frame later, since drawing changes the size that is observed.
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(figure);
  }

  /** @param {number} value */
  amount(value) {
    return amountText(this.data.resource, value);
  }

  /** @param {number} time */
  when(time) {
    return new Date((this.data.start + time) * 1000).toISOString().slice(0, 16).replace('T', ' ');
  }

  /** @param {number} peak */
  description(peak) {
    const facts = [`peak ${this.amount(peak)}`, ...this.lines.map(line => line.label)];
    return `Usage of ${this.data.resource} from ${this.when(this.from)} to ${
        this.when(this.to)} UTC: ${facts.join(', ')}`;
  }

  /** @param {number} time */
  x(time) {
    return PLOT.left + (time - this.from) / (this.to - this.from) * (this.right - PLOT.left);
  }

  /** @param {number} value */
  y(value) {
    return PLOT.bottom - Math.min(value / this.top, 1) * (PLOT.bottom - PLOT.top);
  }

  /**
   * @param {number} series
   * @param {number} slot
   */
  value(series, slot) {
    return (this.levels[series][slot] ?? 0) / TOP_LEVEL * this.data.series[series].peak;
  }

  draw() {
    const width = this.readout.clientWidth;
    if (width === 0 || width === this.width) return;
    this.width = width;
    const hasMargin = this.lines.length > 0 && width > 3 * PLOT.labelWidth;
    this.right = width - (hasMargin ? PLOT.labelWidth : 6);
    const keyHeight = hasMargin ? 0 : (this.lines.length + 0.5) * PLOT.labelHeight;
    this.svg.setAttribute('viewBox', `0 0 ${width} ${PLOT.height + keyHeight}`);
    this.svg.replaceChildren();
    this.drawAxes();
    this.drawMarks();
    for (let series = this.levels.length - 1; series >= 0; series--) this.drawArea(series);

    this.drawLines(hasMargin);
  }

  drawAxes() {
    for (const value of amountTicks(this.data.resource, this.top)) {
      const y = this.y(value);
      this.svg.append(
          shape('path', {class: 'grid', d: `M${PLOT.left} ${y}H${this.right}`}),
          shape('text', {class: 'tick end', x: PLOT.left - 6, y: y + 4}, this.amount(value)));
    }
    const {start} = this.data;
    const most = Math.max(2, (this.right - PLOT.left) / 64);
    for (const [time, label] of timeTicks(start + this.from, start + this.to, most)) {
      const x = this.x(time - start);
      this.svg.append(shape('path', {class: 'grid', d: `M${x} ${PLOT.bottom}v5`}));
      if (x > this.width - 20) continue;
      this.svg.append(shape('text', {class: 'tick middle', x, y: PLOT.bottom + 18}, label));
    }
  }

  /**
   * One outline for each run, so that a gap stays empty.
   * @param {number} series
   */
  drawArea(series) {
    const {step} = this.data;
    let d = '';
    for (const [from, to] of this.runs) {
      const left = this.x(from);
      d += `M${left.toFixed(1)} ${PLOT.bottom}`;
      for (let slot = Math.floor(from / step); slot * step < to; slot++) {
        const end = (slot + 1) * step;
        const x = end < to ? this.x(end) : Math.max(this.x(to), left + 1);
        d += `V${this.y(this.value(series, slot)).toFixed(1)}H${x.toFixed(1)}`;
      }
      d += `V${PLOT.bottom}Z`;
    }
    this.svg.append(shape('path', {class: series === 0 ? 'area front' : 'area behind', d}));
  }

  drawMarks() {
    for (const x of new Set(this.data.marks.map(time => Math.round(this.x(time))))) {
      const d = `M${x} ${PLOT.bottom}V${PLOT.top - 4}l-4-8h8l-4 8`;
      this.svg.append(shape('path', {class: 'kill', d}));
    }
  }

  /** @param {boolean} hasMargin Without one, the labels are a key under the plot. */
  drawLines(hasMargin) {
    let above = -Infinity;
    this.lines.forEach((line, index) => {
      const y = this.y(line.value);
      const isOver = line.value > this.top;
      const style = `line ${line.tone} ${line.dashed ? 'dashed' : ''}`;
      let d = isOver ? '' : `M${PLOT.left} ${y}H${this.right}`;
      // Lines can lie close together and labels cannot.
      const lowest = PLOT.bottom + 2 - (this.lines.length - 1 - index) * PLOT.labelHeight;
      above = Math.min(Math.max(y + 4, above + PLOT.labelHeight), lowest);
      let place = {x: this.right + 7, y: above};
      if (!hasMargin) {
        place = {x: PLOT.left + 26, y: PLOT.height + (index + 1) * PLOT.labelHeight};
        d += `M${PLOT.left} ${place.y - 4}h20`;
      }
      const label = line.label + (isOver ? ' ↑' : '');
      this.svg.append(
          shape('path', {class: style, d}),
          shape('text', {class: `tag ${line.tone}`, ...place}, label));
    });
  }

  /** @param {number} peak */
  rest(peak) {
    this.readout.textContent =
        `The busiest replica since ${this.when(this.from)} UTC. Its peak is ${this.amount(peak)}.`;
  }

  /** @param {PointerEvent} event */
  point(event) {
    const x = event.clientX - this.svg.getBoundingClientRect().left;
    const time = this.from + (x - PLOT.left) / (this.right - PLOT.left) * (this.to - this.from);
    if (time < this.from || time > this.to) return;
    const slot = Math.floor(time / this.data.step);
    const values =
        this.data.series.map((one, i) => `${one.name} ≈ ${this.amount(this.value(i, slot))}`);
    const hasData = this.runs.some(([from, to]) => from <= time && time <= to);
    this.readout.textContent =
        `${this.when(slot * this.data.step)} UTC: ${hasData ? values.join(', ') : 'no data'}`;
  }
}

/** @param {ParentNode} parent */
function drawCharts(parent) {
  for (const figure of all(parent, '[data-chart]')) new UsageChart(figure);
}
