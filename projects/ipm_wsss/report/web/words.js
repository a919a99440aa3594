// Numbers as the page writes them.

export const number = (value) => value.toLocaleString("en");

export const fixed = (value, digits = 1) => (value == null ? "–" : value.toFixed(digits));

export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;
