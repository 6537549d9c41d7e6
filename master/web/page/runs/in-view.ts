import { useEffect, useRef } from "preact/hooks";

/** For a pane that scrolls: brings its current item into sight when `selected` changes, and leaves the page still. */
export function useInView(selected: string) {
  const ref = useRef<HTMLElement>(null);
  useEffect(() => {
    const pane = ref.current;
    const item = pane?.querySelector("[aria-current]")?.getBoundingClientRect();
    if (!pane || !item) return;
    const { left, right, top, bottom } = pane.getBoundingClientRect();
    pane.scrollBy(
      item.left < left || item.right > right ? (item.left + item.right - left - right) / 2 : 0,
      item.top < top || item.bottom > bottom ? (item.top + item.bottom - top - bottom) / 2 : 0,
    );
  }, [selected]);
  return ref;
}
