// What `exacthmm check --command "node hmm_check.mjs"` tests.
// Replace each body with a call to your own code, and delete what you do not have.
// A request has initial[K], transition[K][K] (row = from), emission[K][M] and observations[T].

import { createInterface } from "node:readline";

// Declare whatever differs in your code, such as { dtype: "float32", log_base: 2 }.
const conventions = {};

const operations = {
  log_likelihood(request) {
    return logSum(sweep(request, logSum).at(-1));
  },

  best_path(request) {
    const columns = sweep(request, (scores) => Math.max(...scores));
    const path = [argMax(columns.pop())];
    for (const column of columns.reverse()) {
      const next = path.at(-1);
      path.push(argMax(column.map((score, i) => score + Math.log(request.transition[i][next]))));
    }
    return path.reverse();
  },
};

function sweep({ initial, transition, emission, observations }, total) {
  const columns = [];
  for (const symbol of observations) {
    const last = columns.at(-1);
    const arriving = (j) =>
      last ? total(last.map((s, i) => s + Math.log(transition[i][j]))) : Math.log(initial[j]);
    columns.push(emission.map((row, j) => arriving(j) + Math.log(row[symbol])));
  }
  return columns;
}

function logSum(scores) {
  const top = Math.max(...scores);
  if (top === -Infinity) return top;
  return top + Math.log(scores.reduce((sum, score) => sum + Math.exp(score - top), 0));
}

function argMax(scores) {
  return scores.indexOf(Math.max(...scores));
}

// The protocol. Nothing below needs changing.

operations.hello = () => ({
  protocol: 1,
  operations: Object.keys(operations).filter((name) => name !== "hello"),
  conventions,
});

// JSON has no infinity or NaN, and would write a typed array as an object.
function spelled(_, value) {
  if (ArrayBuffer.isView(value)) return Array.from(value);
  if (typeof value !== "number" || Number.isFinite(value)) return value;
  return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  let reply;
  try {
    reply = { result: (await operations[request.operation](request)) ?? null };
  } catch (error) {
    reply = { error: String(error), traceback: error?.stack };
  }
  console.log(JSON.stringify({ id: request.id, ...reply }, spelled));
}
