// Calls to the admin routes.

import { api, ApiError } from "../shared/api.js";
import { $, h } from "../shared/dom.js";

const POLL_MS = 300;
const PATIENT_POLLS = 100;
const headers = { "X-CSRF-Token": $("meta[name=csrf-token]").content };

export const path = (...steps) => `/admin/${steps.map(encodeURIComponent).join("/")}`;

const logInAgain = () => location.replace(`/admin/login${location.hash}`);

export async function call(address, options) {
  try {
    return await api(address, { ...options, headers });
  } catch (error) {
    if (error.status === 401) logInAgain();
    throw error;
  }
}

/** A login in another tab replaces the session, so this takes the token that goes with the cookie now. */
export async function logOut() {
  const page = await (await transfer("/admin", {}, "The server cannot be reached.")).text();
  const token = $("meta[name=csrf-token]", new DOMParser().parseFromString(page, "text/html"))?.content;
  if (token) await api("/admin/session", { method: "DELETE", headers: { "X-CSRF-Token": token } });
  location.replace("/admin/login");
}

/** Unlike `call` this has no time limit, since links can be slow and files large. */
async function transfer(address, request, failure) {
  const response = await fetch(address, request).catch(() => {
    throw new ApiError(failure);
  });
  if (response.ok) return response;
  if (response.status === 401) logInAgain();
  const reply = await response.json().catch(() => ({ detail: `The server answered with error ${response.status}.` }));
  throw new ApiError(reply.detail, response.status, reply);
}

/** Sends a file as the body. */
export async function upload(file, query, route = "/admin/uploads") {
  const address = `${route}?${new URLSearchParams([...new URLSearchParams(query), ["filename", file.name]])}`;
  const request = { method: "POST", body: file, headers: { ...headers, "Content-Type": "application/octet-stream" } };
  return (await transfer(address, request, "The file could not be sent. If you changed it, choose it again.")).json();
}

/** Saves a file that takes a while to make, where a plain link would show nothing meanwhile. */
export async function download(address, filename) {
  const href = URL.createObjectURL(await (await transfer(address, {}, "The server cannot be reached.")).blob());
  h("a", { href, download: filename }).click();
  URL.revokeObjectURL(href);
  return { state: "done" };
}

/** The result of a job that was just started. `report` gets its progress, or null while that is not known. */
export async function finish(starting, report) {
  let job = await starting;
  let silences = 0;
  while (job.state === "running") {
    report(job.progress);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    try {
      job = await call(path("jobs", job.id));
      silences = 0;
    } catch (error) {
      // The job goes on while a server or the database restarts.
      if ((error.status >= 400 && error.status < 500) || ++silences > PATIENT_POLLS) throw error;
    }
  }
  if (job.state === "failed") throw new ApiError(job.error);
  return job.result;
}
