// Draws the figures that `figure_of` in figures.cc wrote, as SVG.

/**
 * @typedef {{name: string, peak: number, levels: string}} ChartSeries
 * @typedef {object} ChartLine
 * @property {string} label
 * @property {number} value
 * @property {string} tone
 * @property {boolean} dashed
 * @property {[number, number][]} [steps] If it moves: Unix times, and its value from each on.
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
/** A line higher than this many times the peak would flatten the usage, so it is only named. */
const MOST_HEADROOM = 8;

class UsageChart extends Plot {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    /** @type {ChartData} */
    const data = JSON.parse(figure.dataset.chart ?? '');
    let end = data.start;
    const runs = data.runs.map(([gap, length]) => [end += gap, end += length]);
    const marks = data.marks.map(time => data.start + time);
    const from = runs[0]?.[0] ?? data.start;
    // A kill can come after the last sample.
    const to = marks.reduce((last, mark) => Math.max(last, mark), Math.max(end, from + 1));
    const peak = Math.max(...data.series.map(series => series.peak), 1e-3);
    const lines = [...data.lines].sort((a, b) => b.value - a.value);
    const inScale = lines.filter(line => !line.dashed || line.value <= peak * MOST_HEADROOM);
    const heights = inScale.flatMap(line => line.steps?.map(step => step[1]) ?? [line.value]);
    super(data.resource, from, to, Math.max(peak, ...heights));

    this.data = data;
    this.runs = runs;
    this.marks = marks;
    this.lines = lines;
    this.levels = data.series.map(series => bytesOf(series.levels));
    const highest = amountText(this.resource, peak);
    const facts = [`peak ${highest}`, ...lines.map(line => line.label)].join(', ');
    const slots = Math.ceil((to - data.start) / data.step);
    this.mount(
        figure, `Usage of ${this.resource} from ${timeText(from)} to ${timeText(to)} UTC: ${facts}`,
        Array.from({length: slots}, (_, slot) => this.timeOf(slot)),
        slot => slot < 0 ?
            `The busiest replica since ${timeText(from)} UTC. Its peak is ${highest}.` :
            this.wordsFor(slot));
  }

  /** @param {number} slot */
  timeOf(slot) {
    return this.data.start + slot * this.data.step;
  }

  /**
   * @param {number} series
   * @param {number} slot
   */
  value(series, slot) {
    return (this.levels[series][slot] ?? 0) / TOP_LEVEL * this.data.series[series].peak;
  }

  /** @param {number} slot */
  wordsFor(slot) {
    const [start, end] = [this.timeOf(slot), this.timeOf(slot + 1)];
    const words = this.runs.some(([from, to]) => from < end && start < to) ?
        this.data.series.map(
            (one, index) => `${one.name} ≈ ${amountText(this.resource, this.value(index, slot))}`) :
        ['no data'];
    for (const {label, steps} of this.lines) {
      const step = steps?.filter(([time]) => time < end).at(-1);
      if (step) words.push(`${label.split(' ')[0]} ${amountText(this.resource, step[1])}`);
    }
    if (this.marks.some(time => start <= time && time < end)) words.push('OOM-killed');
    return `${timeText(start)} UTC: ${words.join(', ')}`;
  }

  draw() {
    const hasMargin = this.lines.length > 0 && this.width > 3 * PLOT.labelWidth;
    if (hasMargin) {
      this.drawAxes(PLOT.labelWidth);
    } else {
      this.drawAxes(undefined, (this.lines.length + 0.5) * PLOT.labelHeight);
    }
    this.drawMarks();
    for (let series = this.levels.length - 1; series >= 0; series--) this.drawArea(series);
    this.drawLines(hasMargin);
  }

  /**
   * One outline for each run, so that a gap stays empty.
   * @param {number} series
   */
  drawArea(series) {
    const {start, step} = this.data;
    let d = '';
    for (const [from, to] of this.runs) {
      const left = this.x(from);
      d += `M${left.toFixed(1)} ${PLOT.bottom}`;
      for (let slot = Math.floor((from - start) / step); this.timeOf(slot) < to; slot++) {
        const end = this.timeOf(slot + 1);
        const x = end < to ? this.x(end) : Math.max(this.x(to), left + 1);
        d += `V${this.y(this.value(series, slot)).toFixed(1)}H${x.toFixed(1)}`;
      }
      d += `V${PLOT.bottom}Z`;
    }
    this.svg.append(shape('path', {class: series === 0 ? 'area front' : 'area behind', d}));
  }

  drawMarks() {
    for (const x of new Set(this.marks.map(time => Math.round(this.x(time))))) {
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
      if (line.steps) {
        const steps = line.steps.map(
            ([time, value]) => `H${this.x(Math.max(time, this.from))}V${this.y(value)}`);
        d = `M${PLOT.left} ${this.y(line.steps[0][1])}${steps.join('')}H${this.right}`;
      }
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
}
