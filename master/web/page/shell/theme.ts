// The page follows the system's light or dark until it is switched, and again once it is switched back.
const KEY = "saltern.theme";
const root = document.documentElement;

export function restoreTheme(): void {
  root.dataset.theme = localStorage.getItem(KEY) ?? "";
}

export function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  restoreTheme();
}
