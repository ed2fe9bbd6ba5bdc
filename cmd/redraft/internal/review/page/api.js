// The requests to the server. Each throws an Error whose message a person can act on.

async function request(method, path, body) {
  let response;
  try {
    response = await fetch(`api/${path}`, { method, body: JSON.stringify(body) });
  } catch {
    throw new Error("The server does not answer. Start redraft review again, and repeat this. Your edits are still here.");
  }
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.json();
}

const query = (members) => new URLSearchParams(members);

export const getBatch = () => request("GET", "batch");
export const getRows = (filter, from, count) => request("GET", `answers?${query({ ...filter, from, count })}`);
export const getAnswer = (filter, number) => request("GET", `answers/${number}?${query(filter)}`);

// These send the answer's key, so that a page that was left open across a later run cannot decide on another input.
export const check = ({ number, key }, value) => request("POST", `answers/${number}/check`, { key, value });
export const decide = ({ number, key }, value, overrule) => request("PUT", `answers/${number}/decision`, { key, value, overrule });
export const undo = ({ number, key }) => request("DELETE", `answers/${number}/decision`, { key });
