// Progress, and what the answers say so far.

import { $, ask, counted, h } from "./common.js";

// Estimates that moved with each answer would give away whose candidate it was.
const ANSWERS_BETWEEN_ESTIMATES = 5;
let [estimatedAt, isEstimating, latest] = [-Infinity, false, null];

export function showProgress(progress) {
  const { done, planned, skipped } = (latest = progress);
  $("progress").textContent = `${done.toLocaleString("en")} of ${planned.toLocaleString("en")} done${skipped ? `, ${skipped} skipped` : ""}`;
  Object.assign($("bar"), { max: planned || 1, value: done });
  if (isEstimating || (done < planned && Math.abs(done - estimatedAt) < ANSWERS_BETWEEN_ESTIMATES)) return;
  [estimatedAt, isEstimating] = [done, true];
  ask("standing")
    .then(showStanding, (error) => $("standing").replaceChildren(h("p", `No estimate: ${error.message}`)))
    .finally(() => {
      isEstimating = false;
      if (latest.done !== done) showProgress(latest);
    });
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;

function showStanding({ sentence, estimates, more_questions: more, is_settled: isSettled }) {
  const known = estimates.filter((each) => each.value !== null);
  const ends = known.flatMap(({ value, low, high }) => [low ?? value, high ?? value]);
  const [least, most] = [Math.min(...ends) - 0.01, Math.max(...ends) + 0.01];
  const place = (share) => `${(100 * (share - least)) / (most - least)}%`;
  const lines = known.map(({ name, value, low, high }) => {
    const [range, point] = [h("i"), h("b")];
    Object.assign(range.style, { left: place(low ?? value), right: `calc(100% - ${place(high ?? value)})` });
    point.style.left = place(value);
    const interval = low === null ? "" : `${percent(low)} to ${percent(high)}`;
    return [h("span.name", { title: name }, name), h("span.range", range, point), h("b", percent(value)), h("small", interval)];
  });
  const needed = more && !isSettled && !sentence.includes(more.toLocaleString("en"));
  $("standing").classList.toggle("settled", Boolean(isSettled));
  $("standing").replaceChildren(
    h("div.estimates", lines),
    h("p", sentence, needed && ` About ${counted(more, "more question")} would settle it.`),
  );
}
