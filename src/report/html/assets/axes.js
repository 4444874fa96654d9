// The ticks of a chart's axes, and their words.

const MEBIBYTE = 2 ** 20;

/**
 * @param {'cpu'|'memory'} resource
 * @param {number} value Millicores or bytes.
 */
function amountText(resource, value) {
  /** @param {number} number */
  const short = number => String(number < 10 ? Number(number.toFixed(2)) : Math.round(number));
  if (value < 0.005) return '0';
  if (resource === 'cpu') return value < 1000 ? `${short(value)}m` : short(value / 1000);
  const mebibytes = value / MEBIBYTE;
  const inGibibytes = mebibytes >= 10240 || (mebibytes >= 1024 && mebibytes % 512 === 0);
  return inGibibytes ? `${Number((mebibytes / 1024).toFixed(1))}Gi` : `${short(mebibytes)}Mi`;
}

/**
 * Up to five round values from 0 to `top`.
 * @param {'cpu'|'memory'} resource
 * @param {number} top
 */
function amountTicks(resource, top) {
  const least = top / 5;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = resource === 'memory' ?
      2 ** Math.ceil(Math.log2(least)) :
      decade * ([1, 2, 5].find(factor => factor * decade >= least) ?? 10);
  return Array.from({length: Math.floor(top / step) + 1}, (_, index) => index * step);
}

/**
 * At most about `most` round times, in Unix seconds, each with its label.
 * @param {number} from
 * @param {number} to
 * @param {number} most
 */
function timeTicks(from, to, most) {
  const day = 86400;
  const least = (to - from) / most;
  const step = [300, 900, 3600, 10800, 21600, 43200].find(one => one >= least) ??
      Math.ceil(least / day) * day;
  /** @type {[number, string][]} */
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    const [, date, month, , clock] = new Date(time * 1000).toUTCString().split(' ');
    ticks.push([time, time % day === 0 ? `${month} ${Number(date)}` : clock.slice(0, 5)]);
  }
  return ticks;
}
