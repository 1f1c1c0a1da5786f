import { useLayoutEffect, useState } from "preact/hooks";
import type { Timeline } from "protocol";

declare global {
  /** An IDE that embeds the page defines the hooks that it can serve. See docs/report.md. */
  interface Window {
    clscopeOpen?: (file: string, line: number, column: number) => void;
    clscopeSave?: (name: string, text: string) => void;
    clscopeCapture?: (kernel: string, index: number) => void;
    clscopeTimeline?: (fromNs: number, toNs: number) => void;
    /** The page defines this one, for the answer to `clscopeTimeline`. */
    clscopeShowTimeline?: (timeline: Timeline) => void;
  }
}

export function save(name: string, text: string): void {
  if (window.clscopeSave) {
    window.clscopeSave(name, text);
    return;
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A number that changes with the theme. */
export function useTheme(): number {
  const [version, setVersion] = useState(0);
  useLayoutEffect(() => {
    const bump = (): void => setVersion((old) => old + 1);
    const [observer, media] = [
      new MutationObserver(bump),
      matchMedia("(prefers-color-scheme: dark)"),
    ];
    observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    media.addEventListener("change", bump);
    return () => {
      observer.disconnect();
      media.removeEventListener("change", bump);
    };
  }, []);
  return version;
}
