// Calls to Pickwell's own JSON API.

const TIMEOUT_MS = 30_000;

/** `message` is fit to show. `status` is 0 when no reply came; `problem` is the problem+json body. */
export class ApiError extends Error {
  constructor(message, status = 0, problem = {}) {
    super(message);
    this.status = status;
    this.problem = problem;
  }
}

/** api("/help", {query: {q, selected: ["a", "b"]}}), or api("/orders", {body}), which implies POST. A body goes as JSON unless it is FormData. */
export async function api(path, { method, query = {}, body, headers, signal, keepalive } = {}) {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value != null) search.append(name, value);
  }
  const json = body && !(body instanceof FormData);
  let response, text;
  try {
    response = await fetch(search.size ? `${path}?${search}` : path, {
      method: method ?? (body ? "POST" : "GET"),
      headers: {
        Accept: "application/json",
        ...(json && { "Content-Type": "application/json" }),
        ...headers,
      },
      body: json ? JSON.stringify(body) : body,
      keepalive,
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), signal].filter(Boolean)),
    });
    text = await response.text();
  } catch {
    throw new ApiError("The server cannot be reached.");
  }
  const reply = text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (response.ok) return reply;
  const message = reply?.detail ?? reply?.title ?? `The server answered with error ${response.status}.`;
  throw new ApiError(message, response.status, reply ?? {});
}

/**
 * Latest reply wins: `const newest = latest(); show(await newest((signal) => api(path, {signal})))`.
 * A newer call aborts the one before, which then never settles, so the code after its `await` never runs.
 */
export function latest() {
  let current;
  return (task) => {
    current?.abort();
    const { signal } = (current = new AbortController());
    return new Promise((resolve, reject) => {
      Promise.resolve(task(signal)).then(
        (reply) => signal.aborted || resolve(reply),
        (error) => signal.aborted || reject(error),
      );
    });
  };
}

export function debounce(action, milliseconds = 150) {
  let timer;
  return (...parameters) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...parameters);
  };
}
