// Requests to the server, with its token where it asks for one.

import { askToken } from "./dialogs.js";

let asking = null;

/** Return the response, or throw an error whose `status` is missing if the server was not reached. */
export async function request(path, query = {}, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const token = sessionStorage.getItem("token");
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, { ...options, headers }).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.status === 401) {
    asking ??= askToken(Boolean(token)).finally(() => (asking = null));
    sessionStorage.setItem("token", await asking);
    return request(path, query, options);
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  throw Object.assign(new Error(error), { status: response.status });
}

export const get = async (path, query) => (await request(path, query)).json();

export async function post(path, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(path, {}, options)).json();
}
