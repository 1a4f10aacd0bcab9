// Places a workflow's steps in rows, top to bottom. Each route has a place of its own in every row that it
// passes, so no line crosses a step; its label is in the first of them.

export const [WIDTH, HEIGHT] = [152, 52];
const [END_WIDTH, END_HEIGHT, LANE_WIDTH, BETWEEN, GAP, CHAR_WIDTH] = [72, 28, 12, 56, 14, 6.5];
const MAX_LABEL = 24;
export const ENDS = ["end", "fail"];

/** One for each pair of steps, with all the branches that take it. */
function routesOf(outline) {
  return outline.flatMap(({ name, routes }) =>
    [...new Set(Object.values(routes))].map((to) => {
      const branches = Object.keys(routes).filter((branch) => routes[branch] === to);
      const words = Object.keys(routes).length === 1 && branches[0] === "ok" ? "" : branches.join(", ");
      return { from: name, to, branches, label: words.length > MAX_LABEL ? `${words.slice(0, MAX_LABEL - 1)}…` : words };
    }),
  );
}

/** Each name after all that lead to it, but for those that lead back. */
function inOrder(names, routes) {
  const [seen, order] = [new Set(), []];
  function visit(name) {
    if (seen.has(name)) return;
    seen.add(name);
    for (const { to } of routes.filter(({ from }) => from === name).reverse()) visit(to);
    order.unshift(name);
  }
  names.forEach(visit);
  return order;
}

/** Each goes under the middle of what is above it, as nearly as its neighbours allow. */
function spread(row) {
  const mean = (values) => values.reduce((a, b) => a + b, 0) / (values.length || 1);
  for (const place of row) place.wanted = mean(place.above.map(({ x }) => x));
  row.sort((a, b) => a.wanted - b.wanted);
  let edge = -Infinity;
  for (const place of row) {
    place.x = Math.max(place.wanted, edge + place.width / 2);
    edge = place.x + place.width / 2 + GAP;
  }
  const drift = mean(row.map(({ x, wanted }) => x - wanted));
  for (const place of row) place.x -= drift;
}

/** Every place has its centre `x`, its top `y`, a `width` and a `height`. A route has the `places` that it joins. */
export function layOut(outline) {
  const all = routesOf(outline);
  const routes = all.filter(({ from, to }) => from !== to);
  const order = inOrder(outline.map(({ name }) => name), routes);
  const [rows, steps] = [[], new Map()];
  const put = (row, place) => ((rows[row] ??= []).push(Object.assign(place, { row })), place);
  for (const route of routes) {
    route.goesBack = order.indexOf(route.to) < order.indexOf(route.from);
    [route.upper, route.lower] = route.goesBack ? [route.to, route.from] : [route.from, route.to];
  }
  for (const name of order) {
    const row = Math.max(0, ...routes.filter(({ lower }) => lower === name).map(({ upper }) => steps.get(upper).row + 2));
    const [width, height] = ENDS.includes(name) ? [END_WIDTH, END_HEIGHT] : [WIDTH, HEIGHT];
    const repeatsOn = all.find(({ from, to }) => from === name && to === name)?.label;
    steps.set(name, put(row, { name, width, height, repeatsOn, above: [] }));
  }
  for (const route of routes) {
    const [upper, lower] = [steps.get(route.upper), steps.get(route.lower)];
    route.places = [upper];
    for (let row = upper.row + 1; row < lower.row; row++) {
      const width = LANE_WIDTH + (row === upper.row + 1 ? route.label.length * CHAR_WIDTH : 0);
      route.places.push(put(row, { width, height: row % 2 ? 0 : HEIGHT, above: [route.places.at(-1)] }));
    }
    lower.above.push(route.places.at(-1));
    route.places.push(lower);
  }
  rows.forEach(spread);
  const places = rows.flat();
  const left = Math.min(...places.map(({ x, width }) => x - width / 2));
  for (const place of places) {
    place.x -= left;
    place.y = Math.floor(place.row / 2) * (HEIGHT + BETWEEN) + (place.row % 2 ? HEIGHT + BETWEEN / 2 : 0);
  }
  const width = Math.max(...places.map(({ x, width }) => x + width / 2));
  return { steps, routes, width, height: Math.max(...places.map(({ y, height }) => y + height)) };
}
