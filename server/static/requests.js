// Talking to the server, and saying so when that fails.
export const root = document.documentElement.dataset.root;

export async function request(url, { json, headers, ...options } = {}) {
  if (json) {
    options = { ...options, method: "POST", body: JSON.stringify(json) };
    headers = { ...headers, "Content-Type": "application/json" };
  }
  const reply = await fetch(url, { ...options, headers }).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({ detail: `the server answered ${reply.status}` }));
  throw Object.assign(new Error(problem.detail), { status: reply.status });
}

export function complain(message = "") {
  const alert = document.getElementById("alert");
  alert.textContent = message;
  alert.hidden = !message;
}
