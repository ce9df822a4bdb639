// What `exacthmm check --command ./hmm_check` tests. Build it with:
//   c++ -std=c++17 -O2 -o hmm_check hmm_check.cpp
// Replace the bodies of log_likelihood and best_path with calls to your own C or C++ code.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

using Numbers = std::vector<double>;

// Matrices are stored row by row: transition[from * states + to], emission[state * symbols + symbol].
struct Request {
  Numbers initial, transition, emission;
  std::vector<int> observations;
  size_t states, symbols;
};

// List what you implement, and declare whatever differs, such as {"dtype": "float32"}.
const char *HELLO =
    R"({"protocol": 1, "operations": ["log_likelihood", "best_path"], "conventions": {}})";

double log_add(double a, double b) {
  double top = std::max(a, b);
  return std::isinf(top) ? top : top + std::log1p(std::exp(std::min(a, b) - top));
}

template <class Add> std::vector<Numbers> sweep(const Request &r, Add add) {
  std::vector<Numbers> columns;
  for (int symbol : r.observations) {
    Numbers column(r.states, -INFINITY);
    for (size_t j = 0; j < r.states; j++) {
      if (columns.empty()) column[j] = std::log(r.initial[j]);
      for (size_t i = 0; i < r.states && !columns.empty(); i++)
        column[j] = add(column[j], columns.back()[i] + std::log(r.transition[i * r.states + j]));
      column[j] += std::log(r.emission[j * r.symbols + symbol]);
    }
    columns.push_back(column);
  }
  return columns;
}

double log_likelihood(const Request &r) {
  std::vector<Numbers> columns = sweep(r, log_add);
  double total = -INFINITY;
  for (double score : columns.back()) total = log_add(total, score);
  return total;
}

std::vector<int> best_path(const Request &r) {
  std::vector<Numbers> columns = sweep(r, [](double a, double b) { return std::max(a, b); });
  std::vector<int> path(columns.size());
  for (size_t t = path.size(); t-- > 0;) {
    Numbers &scores = columns[t];
    for (size_t i = 0; i < r.states && t + 1 < path.size(); i++)
      scores[i] += std::log(r.transition[i * r.states + path[t + 1]]);
    path[t] = std::max_element(scores.begin(), scores.end()) - scores.begin();
  }
  return path;
}

// The protocol. A request is one line without spaces, so no JSON library is needed.

// Every number under a key, however deeply it is nested.
Numbers numbers(const std::string &line, const std::string &key) {
  Numbers found;
  const char *at = line.c_str() + line.find('"' + key + "\":") + key.size() + 3;
  while (*at && *at != '"' && *at != '}') {
    char *end;
    double value = std::strtod(at, &end);
    if (end != at) found.push_back(value);
    at = end != at ? end : at + 1;
  }
  return found;
}

std::string json(double value) {
  if (!std::isfinite(value)) return std::isnan(value) ? "\"nan\"" : value > 0 ? "\"inf\"" : "\"-inf\"";
  char text[32];
  std::snprintf(text, sizeof text, "%.17g", value);
  return text;
}

template <class Item> std::string json(const std::vector<Item> &items) {
  std::string text;
  for (const Item &item : items) text += (text.empty() ? "" : ",") + json(item);
  return "[" + text + "]";
}

std::string answer(const std::string &line) {
  auto asks = [&](std::string name) { return line.find("\"operation\":\"" + name + '"') != line.npos; };
  if (asks("hello")) return HELLO;
  Request r;
  r.initial = numbers(line, "initial");
  r.transition = numbers(line, "transition");
  r.emission = numbers(line, "emission");
  for (double symbol : numbers(line, "observations")) r.observations.push_back(symbol);
  r.states = r.initial.size();
  r.symbols = r.emission.size() / r.states;
  if (asks("log_likelihood")) return json(log_likelihood(r));
  if (asks("best_path")) return json(best_path(r));
  return "null";
}

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    std::string reply;
    try {
      reply = "\"result\":" + answer(line);
    } catch (const std::exception &error) {
      reply = "\"error\":\"";
      for (const char *c = error.what(); *c; c++) reply += *c < ' ' || *c == '"' || *c == '\\' ? ' ' : *c;
      reply += '"';
    }
    std::cout << "{\"id\":" << json(numbers(line, "id")[0]) << ',' << reply << '}' << std::endl;
  }
}
