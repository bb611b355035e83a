// The zoomable timeline. It looks up one span for each pixel, so its speed is the same for any trace.
"use strict";
(() => {
  const {rows, regions, states, path: pathSpans, resolution_ns: resolution} = report.timeline;
  const LABELS = 104, AXIS = 22, PATH_ROW = 16, FIRST_ROW = 2;
  const rowHeight = Math.max(2, Math.min(26, Math.floor(620 / Math.max(rows.length, 1))));
  const top = AXIS + PATH_ROW + 6, height = top + rows.length * rowHeight;
  const canvas = byId("timeline"), total = Math.max(report.duration_ns, 1);
  let from = 0, to = total, drag = null;

  // Okabe and Ito's colours, which stay apart for colour-blind readers. Waits are also striped.
  const LOOKS = {
    absent: ["#ffffff"], compute: ["#56b4e9"], idle: ["#e3e7eb"], mpi: ["#d55e00"],
    runtime: ["#f0e442"], barrier: ["#e69f00", 1], task_wait: ["#cc79a7", -1],
    lock_wait: ["#0072b2", 1], device_wait: ["#009e73", -1], transfer: ["#009e73"],
    paused: ["#999999", 1],
  };
  const tiles = states.map(([key]) => {
    const [colour, slant] = LOOKS[key], tile = element("canvas", {width: 12, height: 12});
    const context = tile.getContext("2d");
    context.fillStyle = colour;
    context.fillRect(0, 0, 12, 12);
    context.strokeStyle = "#ffffffa0";
    for (let x = -12; slant && x <= 24; x += 6) {
      context.moveTo(x, 0);
      context.lineTo(x - 12 * slant, 12);
    }
    context.stroke();
    return tile;
  });

  // Spans come as length, value and region, one after the other.
  function toTrack(spans) {
    const ends = new Float64Array(spans.length / 3);
    for (let i = 0, time = 0; i < ends.length; i++) ends[i] = time += spans[3 * i];
    return {ends, value: i => spans[3 * i + 1], region: i => regions[spans[3 * i + 2] - 1]};
  }
  const tracks = rows.map(row => toTrack(row.spans)), path = toTrack(pathSpans);

  function spanAt({ends}, time) {
    let low = 0, high = ends.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle] > time) high = middle; else low = middle + 1;
    }
    return low < ends.length ? low : -1;
  }

  const plotWidth = () => Math.max(canvas.clientWidth - LABELS, 1);
  const timeAt = x => from + (x - LABELS) / plotWidth() * (to - from);
  const rowName = row => `rank ${row.rank}, ${row.device || `thread ${row.thread}`}`;

  // Calls back for each run of pixels that show one value other than 0.
  function eachRun(track, visit) {
    const width = plotWidth(), step = (to - from) / width;
    let start = 0, current = 0;
    for (let x = 0; x <= width; x++) {
      const index = x < width ? spanAt(track, from + (x + 0.5) * step) : -1;
      const value = index < 0 ? 0 : track.value(index);
      if (value === current) continue;
      if (current) visit(LABELS + start, x - start, current);
      [start, current] = [x, value];
    }
  }

  function drawAxis(context) {
    const power = 10 ** Math.floor(Math.log10((to - from) / 5));
    const step = power * [1, 2, 5, 10].find(factor => (to - from) / (power * factor) <= plotWidth() / 110 || factor === 10);
    const [unit, name] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]].find(
      ([size]) => report.begin_ns + to >= size || size === 1);
    const decimals = Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9));
    for (let time = Math.ceil((report.begin_ns + from) / step) * step; time <= report.begin_ns + to; time += step) {
      const x = LABELS + (time - report.begin_ns - from) / (to - from) * plotWidth();
      context.fillRect(x, 4, 1, AXIS - 6);
      context.fillText(`${(time / unit).toFixed(decimals)} ${name}`, x + 4, AXIS / 2);
    }
  }

  function drawPath(context) {
    const line = new Path2D();
    let joined = false;
    eachRun(path, (x, width, value) => {
      context.fillRect(x, AXIS + PATH_ROW / 2 - 2, width, 4);
      const y = top + (value - FIRST_ROW + 0.5) * rowHeight;
      if (value >= FIRST_ROW) {
        line[joined ? "lineTo" : "moveTo"](x, y);
        line.lineTo(x + width, y);
      }
      joined = value >= FIRST_ROW;
    });
    context.fillText("critical path", 0, AXIS + PATH_ROW / 2);
    context.lineWidth = 0.4;
    context.stroke(line);
    eachRun(path, (x, width, value) => {
      if (value >= FIRST_ROW) context.fillRect(x, top + (value - FIRST_ROW + 0.5) * rowHeight - 1.5, width, 3);
    });
  }

  function draw() {
    const context = sharpContext(canvas, canvas.clientWidth, height);
    const fills = tiles.map(tile => context.createPattern(tile, "repeat"));
    let labelled = -Infinity;
    tracks.forEach((track, index) => {
      const y = top + index * rowHeight, row = rows[index];
      eachRun(track, (x, width, state) => {
        context.fillStyle = fills[state];
        context.fillRect(x, y, width, rowHeight - (rowHeight > 5));
      });
      context.fillStyle = "#1b1f24";
      const isFirst = row.rank !== rows[index - 1]?.rank;
      if (y - labelled < 13 || (rowHeight < 13 && !isFirst)) return;
      labelled = y;
      if (isFirst) context.fillText(`rank ${row.rank}`, 0, y + Math.max(rowHeight, 10) / 2);
      if (rowHeight >= 13) context.fillText(row.device.replace("Device", "dev") || `t ${row.thread}`, 58, y + rowHeight / 2);
    });
    context.fillStyle = "#1b1f24";
    drawAxis(context);
    if (byId("show-path").checked) drawPath(context);
    if (drag?.to) {
      context.fillStyle = "#1b1f2440";
      context.fillRect(drag.from, 0, drag.to - drag.from, height);
    }
    byId("view").value = `${sayTime(to - from)} from ${sayTime(report.begin_ns + from)}`;
  }

  function show(start, length) {
    length = Math.min(Math.max(length, 50), total);
    from = Math.min(Math.max(start, 0), total - length);
    to = from + length;
    draw();
  }
  const zoom = (factor, centre = (from + to) / 2) =>
    show(centre - (centre - from) * factor, (to - from) * factor);
  const pan = share => show(from + (to - from) * share, to - from);

  function describe(x, y) {
    const row = Math.floor((y - top) / rowHeight), track = y < top ? path : tracks[row];
    const index = track && x >= LABELS && y >= AXIS ? spanAt(track, timeAt(x)) : -1;
    if (index < 0 || !track.value(index)) return "";
    const value = track.value(index), region = track.region(index), onPath = rows[value - FIRST_ROW];
    const what = y < top ? `Critical path${onPath ? `, on ${rowName(onPath)}` : ""}`
                         : `${rowName(rows[row])}: ${states[value][1]}`;
    return [what, region && sayPlace(region), sayTime(track.ends[index] - (track.ends[index - 1] || 0))]
      .filter(Boolean).join("\n");
  }

  canvas.onpointerdown = event => { drag = {from: event.offsetX}; };
  canvas.onpointermove = event => {
    showTip(event, drag ? "" : describe(event.offsetX, event.offsetY));
    if (drag) { drag.to = event.offsetX; draw(); }
  };
  canvas.onpointerup = canvas.onpointerleave = event => {
    const ends = drag?.to && Math.abs(drag.to - drag.from) > 3 ? [timeAt(drag.from), timeAt(drag.to)] : null;
    const wasDragging = drag;
    drag = null;
    showTip(event, "");
    if (ends) show(Math.min(...ends), Math.abs(ends[1] - ends[0])); else if (wasDragging) draw();
  };
  canvas.addEventListener("wheel", event => {
    if (!event.ctrlKey && !event.shiftKey) return;
    event.preventDefault();
    const direction = Math.sign(event.deltaY || event.deltaX);
    if (event.ctrlKey) zoom(1.3 ** direction, timeAt(event.offsetX)); else pan(0.1 * direction);
  }, {passive: false});
  canvas.onkeydown = event => ({"+": () => zoom(0.5), "-": () => zoom(2), ArrowLeft: () => pan(-0.2),
                                ArrowRight: () => pan(0.2)})[event.key]?.();
  byId("zoom-in").onclick = () => zoom(0.5);
  byId("zoom-out").onclick = () => zoom(2);
  byId("zoom-all").onclick = () => show(0, total);
  byId("show-path").onchange = draw;
  addEventListener("resize", draw);

  const seen = new Set();
  for (const track of tracks) track.ends.forEach((_, index) => seen.add(track.value(index)));
  byId("legend").append(...states.flatMap(([, label], state) =>
    state && seen.has(state) ? [element("span", {}, tiles[state], label)] : []));
  byId("timeline-hint").textContent =
    "Drag to zoom; Ctrl and Shift with the wheel, or + - and the arrow keys, zoom and move." +
    (rows.length < report.timeline.threads ? ` ${rows.length} of ${sayCount(report.timeline.threads)} rows are shown; --ranks picks others.` : "") +
    (resolution ? ` Spans under ${sayTime(resolution)} are merged; --from and --to give a closer look.` : "");
  draw();
})();
