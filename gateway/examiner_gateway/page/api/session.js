// The token of this tab, and what its holder may do.

const KEY = "pattern-examiner.token";

// This only hides controls. The gateway decides what is allowed.
const ROLES = {
  label: ["ROLE_ADMIN", "ROLE_ENGINEER", "ROLE_REVIEWER"],
  manage: ["ROLE_ADMIN", "ROLE_ENGINEER"],
  invite: ["ROLE_ADMIN"],
};

let caller;

export const token = {
  get: () => sessionStorage.getItem(KEY),
  set: (secret) => sessionStorage.setItem(KEY, secret),
  forget: () => sessionStorage.removeItem(KEY),
};

export function setCaller(token) {
  caller = token;
}

/** The name that this tab's labels are signed with. */
export const holder = () => caller.holder;

export const may = (action) => ROLES[action].includes(caller.role);
