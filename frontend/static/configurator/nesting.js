// Which questions depend on which, as their `show_if` says.

const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\.?[\p{L}\p{N}_]+/gu;

/**
 * Gives each attribute its `dependants`, and the `parent` and `depth` that it is shown at.
 * Returns the attributes of each group, every one followed by those nested in it.
 */
export function nest({ attributes, byId, groups }) {
  const nested = new Map(groups.map((group) => [group, []]));
  for (const attribute of attributes) {
    const named = [...new Set(attribute.show_if?.match(TOKEN))].flatMap((id) => byId.get(id) ?? []);
    for (const other of named) other.dependants.push(attribute);
    attribute.parent = named.findLast((other) => nested.has(other) && other.group === attribute.group);
    attribute.depth = attribute.parent ? attribute.parent.depth + 1 : 0;
    nested.get(attribute.parent ?? attribute.group).push(attribute);
    nested.set(attribute, []);
  }
  const within = (owner) => nested.get(owner).flatMap((attribute) => [attribute, ...within(attribute)]);
  return groups.map(within);
}

/** The ids of all that depend on an attribute, however remotely. */
export function below(attribute) {
  const found = new Set([attribute]);
  for (const { dependants } of found) for (const dependant of dependants) found.add(dependant);
  return [...found].slice(1).map(({ id }) => id);
}
