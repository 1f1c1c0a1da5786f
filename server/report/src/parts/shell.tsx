import { createContext, type ComponentChildren, type VNode } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import type { Place } from "../data";
import { useTheme } from "../host";
import { Banner } from "./blocks";

export interface Tab {
  name: string;
  count?: number;
  /** Whether it fills the window and scrolls by itself. */
  fills?: boolean;
  content: () => ComponentChildren;
}

export interface Page {
  kind: string;
  title: string;
  facts: ComponentChildren[];
  tabs: (Tab | false)[];
}

/** The place that the Source tab is to show, and the way to send it there. */
export const Navigation = createContext<{ place?: Place; show?: (place: Place) => void }>({});

/** A result that was edited or cut short must not leave a blank. */
function Content({ tab }: { tab: Tab }): VNode {
  const [error] = useErrorBoundary() as [unknown, unknown];
  return error instanceof Error ? (
    <Banner tone="bad" title="This part of the result cannot be shown">
      {error.message}. Run the command again with this version of clscope.
    </Banner>
  ) : (
    <>{tab.content()}</>
  );
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

export function Shell({ page }: { page: Page }): VNode {
  const tabs = page.tabs.filter((tab) => tab !== false);
  const [index, setIndex] = useState(0);
  const [place, setPlace] = useState<Place>();
  // A host may define its hooks only once the page has loaded, which is when it sets the theme.
  useTheme();
  const current = tabs[index];
  const source = tabs.findIndex((tab) => tab.name === "Source");

  function show(wanted: Place): void {
    setPlace({ ...wanted });
    setIndex(source);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const moves: Partial<Record<string, number>> = {
      ArrowLeft: index + tabs.length - 1,
      ArrowRight: index + 1,
      Home: 0,
      End: tabs.length - 1,
    };
    const next = moves[event.key];
    if (next === undefined) return;
    event.preventDefault();
    setIndex(next % tabs.length);
    document.getElementById(`tab-${next % tabs.length}`)?.focus();
  }

  return (
    <Navigation.Provider value={{ place, show: source < 0 ? undefined : show }}>
      <header>
        <h1>
          <span class="kind">{page.kind}</span> {page.title}
        </h1>
        {!window.clscopeOpen && (
          <button class="quiet" aria-label="Switch between light and dark" onClick={switchTheme}>
            ◐ Theme
          </button>
        )}
        <ul class="facts">{page.facts.map((fact) => fact && <li>{fact}</li>)}</ul>
        <div role="tablist" hidden={tabs.length < 2} onKeyDown={onKeyDown}>
          {tabs.map((tab, i) => (
            <button
              role="tab"
              id={`tab-${i}`}
              aria-selected={i === index}
              tabIndex={i === index ? 0 : -1}
              onClick={() => {
                setPlace(undefined);
                setIndex(i);
              }}
            >
              {tab.name}
              {tab.count ? <span class="count">{tab.count}</span> : null}
            </button>
          ))}
        </div>
      </header>
      <div
        key={index}
        role="tabpanel"
        aria-labelledby={`tab-${index}`}
        class={current?.fills ? "panel fills" : "panel flows"}
      >
        {current && <Content tab={current} />}
      </div>
    </Navigation.Provider>
  );
}
