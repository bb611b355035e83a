// Everything but the timeline. Names from the trace reach the page only as text nodes.
"use strict";
const report = JSON.parse(document.getElementById("data").textContent);
const byId = id => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function scaled(value, base, units) {
  let unit = 0;
  for (; value >= base - 0.5 && unit < units.length - 1; unit++) value /= base;
  return `${unit === 0 || value >= 99.95 ? value.toFixed(0) : value.toPrecision(3)} ${units[unit]}`;
}
const sayTime = value => scaled(value, 1000, ["ns", "µs", "ms", "s"]);
const sayBytes = value => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const sayCount = value => value.toLocaleString("en");
const sayShare = value => `${(100 * value).toFixed(0)}%`;

function sayPlace(row) {
  const name = row.kind === "user" ? row.name : row.name.split(" @")[0], file = row.file.split("/").pop();
  if (row.line) return `${name} at ${file}:${row.line}`;
  if (!file.includes("+0x")) return row.name || "(outside any region)";
  return `${name}${row.function && ` in ${row.function}`} at ${file}`;
}

function showTip(event, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  tip.textContent = text;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
}

// Sizes a canvas for the screen's pixels, and returns a context that counts in the page's.
function sharpContext(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}

function showHeader() {
  document.title = byId("title").textContent = `weft report: ${report.trace}`;
  const counts = [["ranks", report.ranks], ["threads", report.threads],
                  ["parallel regions", report.teams.parallel_regions],
                  ["tasks", report.tasks.created], ["messages", report.messages.matched],
                  ["kernels", report.devices.kernels]];
  const parts = [sayTime(report.duration_ns),
                 ...counts.filter(([, count]) => count).map(([name, count]) => `${name} ${sayCount(count)}`)];
  if (report.tracing.share) parts.push(`tracing cost about ${(100 * report.tracing.share).toFixed(2)}%`);
  byId("summary").textContent = parts.join(" · ");
  const warnings = [...report.cut];
  if (report.flaws) warnings.push(`The trace has ${report.flaws} flaws; weft check lists them.`);
  byId("warnings").append(...warnings.map(text => element("li", {}, text)));
}

function showFindings() {
  byId("findings").append(...report.findings.map(finding => element(
    "li", {}, element("b", {title: "of all threads' time"}, sayShare(finding.share)), finding.text)));
  if (!report.findings.length)
    byId("findings").before(element("p", {}, "None: no kind of waiting takes 5% of the threads' time."));
  byId("notes").append(...report.notes.map(text => element("li", {}, text)));
}

function factor(name, value, ...parts) {
  const fill = element("span", {});
  fill.style.width = sayShare(Math.min(value, 1));
  const bar = element("span", {className: value < 0.8 ? "bar low" : "bar"}, fill);
  return element("li", {},
                 element("div", {className: "factor"}, element("span", {}, name), bar,
                         element("b", {}, sayShare(value))),
                 ...(parts.length ? [element("ul", {}, ...parts)] : []));
}

function showEfficiency() {
  const {efficiency, measured} = report;
  byId("measured").textContent =
    `Over ${sayTime(measured.time_ns)}${measured.region && ` inside ${measured.region}`}. Each factor ` +
    "is the product of those below it, and the whole program's are MPI's times OpenMP's.";
  for (const [name, part] of [["Parallel efficiency", efficiency], ["MPI", efficiency.mpi],
                              ["OpenMP", efficiency.openmp]]) {
    const replay = "transfer" in part
      ? [factor("Serialisation", part.serialisation), factor("Transfer", part.transfer)] : [];
    byId("efficiency").append(element("ul", {}, factor(
      name, part.parallel, factor("Load balance", part.load_balance),
      factor("Communication", part.communication, ...replay))));
  }
}

// A column is [heading, the row's key or a function of the row, the format of a number].
function sortableTable(rows, columns) {
  const FIRST_ROWS = 12, MORE_ROWS = 200;
  const valueOf = (row, [, key]) => typeof key === "function" ? key(row) : row[key];
  const body = element("tbody", {}), more = element("button", {});
  let shown = FIRST_ROWS;
  function fill() {
    body.replaceChildren(...rows.slice(0, shown).map(row => element("tr", {}, ...columns.map(
      column => column[2] ? element("td", {}, column[2](valueOf(row, column)))
                          : element("td", {className: "text"}, valueOf(row, column))))));
    more.hidden = shown >= rows.length;
    more.textContent = `Show more of ${sayCount(rows.length)}`;
  }
  more.onclick = () => { shown += MORE_ROWS; fill(); };
  const headings = columns.map(column => {
    const heading = element("th", {className: column[2] ? "" : "text"}, element("button", {}, column[0]));
    heading.onclick = () => {
      const before = heading.getAttribute("aria-sort");
      const descending = before ? before === "ascending" : Boolean(column[2]);
      headings.forEach(other => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
      rows.sort((left, right) => {
        const a = valueOf(left, column), b = valueOf(right, column);
        return ((a > b) - (a < b)) * (descending ? -1 : 1);
      });
      fill();
    };
    return heading;
  });
  fill();
  return element("div", {className: "scroll"},
                 element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body), more);
}

function sayCause({cause}) {
  const parts = "rank" in cause ? [`rank ${cause.rank}, thread ${cause.thread}`] : [];
  if (cause.task) parts.push(`task ${cause.task}`);
  if (cause.name) parts.push(sayPlace(cause));
  return parts.join(", ");
}

function showTables() {
  const place = ["Where", sayPlace], count = ["Count", "count", sayCount];
  const time = ["Time", "time_ns", sayTime], rank = ["Rank", "rank", String];
  const imbalance = ["Imbalance", "imbalance", sayShare];
  const profile = [place, ["Function", "function"], count, ["Exclusive", "exclusive_ns", sayTime],
                   ["Inclusive", "inclusive_ns", sayTime], imbalance];
  const device = [place, rank, ["Device", "device"], count, time,
                  ["Timed by", row => row.host_observed ? "host" : "device"]];
  const {task_graph: graph, critical_path: path} = report;
  const tables = [
    ["waits", "Wait states", report.waits,
     [["Kind", "label"], place, time, ["With idle workers", "cost_ns", sayTime], ["Mostly caused by", sayCause]]],
    ["path", "Critical path", path.regions,
     [place, time, ["Share", row => row.time_ns / path.length_ns, sayShare]]],
    ["regions", "Regions", report.regions, profile],
    ["sites", "MPI call sites", report.call_sites, profile],
    ["tasks", `Task types: work ${sayTime(graph.work_ns)}, span ${sayTime(graph.span_ns)}, ` +
              `parallelism ${graph.parallelism.toFixed(1)} a rank`, report.task_types,
     [place, count, ["Work", "work_ns", sayTime], ["Mean", "mean_ns", sayTime],
      ["Longest", "longest_ns", sayTime], imbalance, ["Grain", row => row.too_fine ? "too fine" : ""]]],
    ["kernels", "Kernels", report.kernels,
     [...device, ["Mode", "mode"], ["Teams", "teams", sayCount], ["Threads", "threads", sayCount]]],
    ["transfers", "Transfers", report.transfers,
     [...device, ["Direction", row => row.direction.replace("_", " ")], ["Bytes", "bytes", sayBytes],
      ["Copied again", "repeated_bytes", sayBytes]]],
    ["cpus", "CPUs that busy threads share", report.placement.shared_cpus,
     [["Host", "host"], ["CPU", "cpu", String], ["Threads", "threads", sayCount], time]],
    ["unbound", "Threads not bound to a core", report.placement.unbound_threads,
     [rank, ["Thread", "thread", String], ["Allowed CPUs", "cpus"]]],
  ];
  for (const [id, title, rows, columns] of tables)
    if (rows.length)
      byId("tables").append(element("section", {id}, element("h2", {}, title), sortableTable(rows, columns)));
}

// One hue from light to dark, so that the order shows without colour vision.
function showMatrix() {
  const SIZE = 384, MARGIN = 36;
  const {side, ranks_per_cell: step, cells} = report.matrix, cell = SIZE / side;
  const canvas = byId("matrix"), context = sharpContext(canvas, SIZE + MARGIN, SIZE + MARGIN);
  const found = new Map();
  let most = 1;
  for (let i = 0; i < cells.length; i += 4) most = Math.max(most, cells[i + 3]);
  context.fillStyle = "#f6f7f9";
  context.fillRect(MARGIN, MARGIN, SIZE, SIZE);
  for (let i = 0; i < cells.length; i += 4) {
    const row = cells[i] / step, column = cells[i + 1] / step;
    found.set(row * side + column, `${sayCount(cells[i + 2])} messages, ${sayBytes(cells[i + 3])}`);
    context.fillStyle = `hsl(205 80% ${85 - 65 * cells[i + 3] / most}%)`;
    context.fillRect(MARGIN + column * cell, MARGIN + row * cell, cell, cell);
  }
  context.fillStyle = "#1b1f24";
  context.textAlign = "center";
  for (let i = 0; i < side; i += Math.ceil(side / 8)) {
    context.fillText(i * step, MARGIN + (i + 0.5) * cell, MARGIN - 10);
    context.fillText(i * step, MARGIN / 2, MARGIN + (i + 0.5) * cell);
  }
  const ranks = index => step > 1 ? `ranks ${index * step}-${(index + 1) * step - 1}` : `rank ${index}`;
  canvas.onpointermove = event => {
    const row = Math.floor((event.offsetY - MARGIN) / cell), column = Math.floor((event.offsetX - MARGIN) / cell);
    showTip(event, row < 0 || column < 0 ? ""
      : `${ranks(row)} to ${ranks(column)}\n${found.get(row * side + column) || "no messages"}`);
  };
  canvas.onpointerleave = event => showTip(event, "");
  byId("matrix-hint").textContent =
    `Rows send, columns receive. Darker is more bytes, up to ${sayBytes(most)}.` +
    (step > 1 ? ` A cell holds ${step} ranks each way.` : "");
  byId("sizes").append(sortableTable(report.message_sizes, [
    ["Size from", "from_bytes", sayBytes], ["Messages", "messages", sayCount], ["Bytes", "bytes", sayBytes]]));
}

showHeader();
showFindings();
showEfficiency();
showTables();
byId("communication").hidden = !report.messages.matched;
showMatrix();
