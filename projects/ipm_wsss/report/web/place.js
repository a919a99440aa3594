// Where the reader is, kept in the address so that Back and reloading work.

/** `{tab, ...filters, open}`, from such as `#images?class=3&open=KEY`. */
export function place() {
  const [tab, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), tab: tab || "summary" };
}

export function link({ tab, ...rest }) {
  const query = String(new URLSearchParams(Object.entries(rest).filter(([, value]) => value)));
  return `#${tab}${query && "?"}${query}`;
}

/** Changes a part of the address, without a new step in the history. */
export const adjust = (parts) => location.replace(link({ ...place(), ...parts }));
