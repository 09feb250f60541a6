// How a write went, for one whose form may be gone a moment later.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

const SHOWN_MS = 12_000;
const EVENT = "announcement";

export function announce(text: string): void {
  dispatchEvent(new CustomEvent(EVENT, { detail: text }));
}

export function Toast(): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const [last, setLast] = useState<CustomEvent<string>>();
  useEffect(() => {
    const show = (event: Event): void => setLast(event as CustomEvent<string>);
    addEventListener(EVENT, show);
    return () => removeEventListener(EVENT, show);
  }, []);
  useLayoutEffect(() => {
    if (!last) return undefined;
    // A popover lies above any drawer that is open.
    element.current?.showPopover();
    const timer = setTimeout(() => setLast(undefined), SHOWN_MS);
    return () => {
      clearTimeout(timer);
      element.current?.hidePopover();
    };
  }, [last]);
  return (
    <div ref={element} class="toast" role="status" popover="manual">
      {last?.detail}
    </div>
  );
}
