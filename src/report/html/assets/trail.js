// Draws a request and its advice over the weeks, from what figures.cc wrote.

/**
 * @typedef {object} TrailData
 * @property {'cpu'|'memory'} resource
 * @property {[number, number|null, number|null, string][]} points A time, the request and the
 *     advice from then on, and their words. The last is now.
 */

class TrailChart extends Plot {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    const {resource, points} = /** @type {TrailData} */ (JSON.parse(figure.dataset.trail ?? ''));
    const times = points.map(point => point[0]);
    const [from, now] = [times[0], times[times.length - 1]];
    const highest = Math.max(...points.flatMap(point => [point[1] ?? 0, point[2] ?? 0]));
    // The values of now get a little room of their own.
    super(resource, from, now + (now - from) / 30, highest);
    this.points = points;
    this.mount(figure, `The ${resource} request and advice over time`, times, index => {
      const isNow = index < 0 || index === points.length - 1;
      return `${isNow ? 'Now' : `From ${timeText(times[index])} UTC`}: ${points.at(index)?.[3]}`;
    });
  }

  draw() {
    this.drawAxes();
    for (const [column, name] of /** @type {const} */ ([[1, 'request'], [2, 'advice']])) {
      const steps = this.points.map((point, index) => {
        const value = point[column];
        if (value === null) return '';
        const joins = index > 0 && this.points[index - 1][column] !== null;
        const end = this.x(this.points[index + 1]?.[0] ?? this.to);
        return `${joins ? 'L' : 'M'}${this.x(point[0])} ${this.y(value)}H${end}`;
      });
      this.svg.append(shape('path', {class: `steps ${name}`, d: steps.join('')}));
    }
  }
}
