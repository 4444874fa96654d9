// Numbers as the program writes them: table.cc, money.cc and kube/quantity.cc.

/**
 * An exact half goes to the even digit, where toFixed would round it up.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const exact = value.toFixed(decimals + 40);
  const cut = exact.slice(0, -40).replace(/\.$/, '');
  return /^50*$/.test(exact.slice(-40)) && /[02468]$/.test(cut) ? cut : value.toFixed(decimals);
}

/** @param {number} count */
function grouped(count) {
  return count.toLocaleString('en');
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * Without the noise of floating point.
 * @param {number} amount
 */
function settled(amount) {
  return Math.sign(amount) * Math.round(Math.abs(amount) * 1e4) / 1e4;
}

/**
 * @param {number|null} amount Not negative.
 * @param {string} currency
 */
function moneyText(amount, currency) {
  if (amount === null) return 'unknown';
  const size = Math.round(settled(amount) * 100) / 100;
  const text = size < 100 ? size.toFixed(2) : grouped(Math.round(size));
  return currency === 'USD' ? `$${text}` : `${text} ${currency}`;
}

/**
 * @param {'cpu'|'memory'} resource
 * @param {number} total Whole millicores or bytes.
 */
function totalText(resource, total) {
  if (resource === 'cpu') {
    return total >= 1000 ? `${fixed(total / 1000, 2)} cores` : total === 0 ? '0' : `${total}m`;
  }
  const [kibibyte, mebibyte, gibibyte] = [2 ** 10, 2 ** 20, 2 ** 30];
  if (total < kibibyte) return String(total);
  if (total < mebibyte) return `${fixed(total / kibibyte, 0)}Ki`;
  if (total < gibibyte || (total < 10 * gibibyte && total % (gibibyte / 2) !== 0)) {
    return `${fixed(total / mebibyte, 0)}Mi`;
  }
  return `${Number(fixed(total / gibibyte, total < 1000 * gibibyte ? 1 : 0))}Gi`;
}
