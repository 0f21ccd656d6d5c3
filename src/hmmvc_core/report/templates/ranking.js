/** The ranking, by the score and against the reference that the reader picks. See ranking.py. */
function showRanking({ systems, references, reference, metric, metrics }) {
  const [scorePicker, referencePicker] = ["metric", "reference"].map(element);
  const table = element("table-ranking");
  const small = (text) => make("small", {}, text);
  const isBaseline = (system) => !["system", "rival"].includes(system.role);

  function cell(heading, className, ...children) {
    const made = make("td", { className }, ...children);
    made.dataset.heading = heading;
    return made;
  }

  function signed(value, digits) {
    return (value > 0 ? "+" : value < 0 ? "\u2212" : "") + Math.abs(value).toFixed(digits);
  }

  function differenceCells(score, index, against) {
    const find = (ours, theirs) => score.differences[theirs].match(`;${ours}:([^;]*)`)?.[1];
    const direct = find(index, against);
    const packed = direct ?? find(against, index);
    if (!packed) return [cell("Difference", "", index === against ? small("reference") : "\u2013"), cell("", "")];
    const fields = packed.split("|");
    const side = direct ? 1 : -1;
    const [mean, ...ends] = fields.slice(0, 3).map((text) => side * Number(text));
    const range = ends.sort((a, b) => a - b).map((end) => signed(end, score.digits)).join(" to ");
    const mark = { 1: "better", "-1": "worse" }[side * Number(fields[4])] ?? "";
    const figure = [signed(mean, score.digits), mark && ` ${mark}`, small(isNaN(ends[0]) ? "" : range)];
    return [cell("Difference", mark, ...figure), cell("Corrected p", "", fields[3] || "< 0.001")];
  }

  function barMaker(rows) {
    const ends = rows.flatMap((row) => row[3]);
    const [least, most] = [Math.min(...ends), Math.max(...ends)];
    const place = (value) => (value - least) / (most - least || 1);
    return ([mean, low, high]) => {
      if (mean === undefined) return "";
      const bar = make("div", {});
      for (const [name, value] of Object.entries({ mean, low, high })) {
        bar.style.setProperty(`--${name}`, `${100 * place(value)}%`);
      }
      return bar;
    };
  }

  function draw() {
    const score = metrics[scorePicker.value];
    const bar = barMaker(score.rows);
    let rank = 0;
    element("meaning").textContent = score.meaning;
    table.tHead.rows[0].cells[1].textContent = score.heading;
    table.tBodies[0].replaceChildren(...score.rows.map(([index, text, range, interval, beside]) => {
      const system = systems[index];
      const name = isBaseline(system) ? system.name : `${++rank}. ${system.name}`;
      const notes = [system.role === "rival" && "rival", system.coverage, beside].filter(Boolean).join(", ");
      return make("tr", { className: isBaseline(system) ? "baseline" : system.role },
        cell("", "text", name, small(notes)),
        cell(score.heading, "", text, small(range)),
        cell("", "bar", bar(interval)),
        ...differenceCells(score, index, Number(referencePicker.value)));
    }));
  }

  scorePicker.append(...metrics.map((score, index) => new Option(score.heading, index)));
  referencePicker.append(...references.map((index) => new Option(systems[index].name, index)));
  scorePicker.value = metric;
  referencePicker.value = reference;
  scorePicker.onchange = referencePicker.onchange = draw;
  draw();
}
